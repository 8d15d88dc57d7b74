import type { Choices } from '@tgmirror/operations';
import type { VNode } from 'preact';
import { compareRoute } from '../shell/http.ts';
import { applyOperation, describeReload } from '../shell/operations.ts';
import { SLOW_REFRESH_INTERVAL_MS, useDebounced, usePolling } from '../shell/polling.ts';
import { setParameters } from '../shell/router.tsx';
import { Store, useStore } from '../shell/store.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { openDialog } from '../ui/dialog.tsx';
import { Message } from '../ui/text.tsx';
import { Comparison } from './comparison.tsx';
import { type Draft, listChanges, type RouteEntry, toDraft } from './draft.ts';
import { RemoveRouteDialog } from './route-dialogs.tsx';
import { RouteForm } from './route-form.tsx';
import { Suggestions } from './suggestions.tsx';

/** A draft, and the version of the route from which it was made. */
interface Edit {
  base: RouteEntry;
  draft: Draft;
}

/** By route id. They are outside the component, so that a visit to another screen loses none. */
const edits = new Store<Record<string, Edit | undefined>>({});

const hasChanges = (edit: Edit | undefined): boolean =>
  edit !== undefined && Object.keys(listChanges(toDraft(edit.base), edit.draft)).length > 0;

addEventListener('beforeunload', (event) => Object.values(edits.value).some(hasChanges) && event.preventDefault());

interface RouteEditorProps {
  route: RouteEntry;
  /** All routes of the same chat, in the file's order. */
  chatRoutes: RouteEntry[];
  chatTitle: string;
  choices: Choices;
  isWritable: boolean;
}

export function RouteEditor({ route, chatRoutes, chatTitle, choices, isWritable }: RouteEditorProps): VNode {
  const edit = useStore(edits)[route.id];
  const { base, draft } = edit ?? { base: route, draft: toDraft(route) };
  const changes = listChanges(toDraft(base), draft);
  const request = useDebounced(JSON.stringify({ from: route.from, index: chatRoutes.indexOf(route), changes }));
  const comparison = usePolling(() => compareRoute(JSON.parse(request)), request, SLOW_REFRESH_INTERVAL_MS);

  function setEdit(value: Edit | undefined): void {
    edits.value = { ...edits.value, [route.id]: value };
  }
  const updateDraft = (keys: Draft): void => setEdit({ base, draft: { ...draft, ...keys } });

  async function saveRoute(): Promise<string> {
    const result = await applyOperation('routes.update', { route: route.id, keys: changes, if_version: base.version });
    // Whatever was typed during the request stays as an edit of the saved route.
    const latestDraft = edits.value[route.id]?.draft;
    setEdit(undefined);
    if (latestDraft && latestDraft !== draft)
      edits.value = { ...edits.value, [result.route.id]: { base: result.route, draft: latestDraft } };
    setParameters({ route: result.route.id });
    return describeReload('Saved. The rules apply to new posts.', result.reload);
  }
  return (
    <div class="route-editor">
      <div class="card route-form">
        <Suggestions
          route={route}
          account={chatRoutes.length > 1 ? route.to[0] : undefined}
          draft={draft}
          onChange={updateDraft}
        />
        <RouteForm draft={draft} choices={choices} onChange={updateDraft} />
        <footer>
          <p class="error-message" role="alert">
            {comparison.error && <Message text={comparison.error.message} />}
          </p>
          {hasChanges(edit) ? (
            <>
              <a class="preview-link" href="#comparison">
                See before and after
              </a>
              <span class="muted">{isWritable ? 'Unsaved changes' : 'The file is read-only'}</span>
              <ActionButton key="discard" label="Discard" action={() => setEdit(undefined)} />
              {isWritable && <ActionButton label="Save" class="primary" action={saveRoute} />}
            </>
          ) : (
            <>
              <span class="muted">No unsaved changes</span>
              {isWritable && (
                <ActionButton
                  key="remove"
                  label="Remove route"
                  action={() => openDialog(<RemoveRouteDialog route={route} chatTitle={chatTitle} />)}
                />
              )}
            </>
          )}
        </footer>
      </div>
      <Comparison networks={comparison.data?.networks} isStale={comparison.error !== undefined} />
    </div>
  );
}

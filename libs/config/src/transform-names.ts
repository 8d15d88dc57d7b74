import { type ConfigIssue, type ConfigPath, isMapping } from './config-issue.ts';
import { suggestName } from './suggest.ts';
import type { RegisteredTransforms } from './transform.ts';

/** Reports each name in a `transforms` key of the unvalidated `input` that no plugin has registered. */
export function checkTransformNames(input: unknown, transforms: RegisteredTransforms): ConfigIssue[] {
  const { accounts, routes } = isMapping(input) ? input : {};
  const knownNames = [...transforms.keys()];
  const checkStyle = (style: unknown, path: ConfigPath): ConfigIssue[] =>
    (isMapping(style) && Array.isArray(style.transforms) ? style.transforms : []).flatMap((name, index) => {
      if (typeof name !== 'string' || transforms.has(name)) return [];
      const advice = knownNames.length > 0 ? suggestName(name, knownNames) : 'list its module under plugins';
      return { path: [...path, 'transforms', index], text: `no plugin registers a transform "${name}"; ${advice}` };
    });
  return [
    ...Object.entries(isMapping(accounts) ? accounts : {}).flatMap(([name, account]) =>
      checkStyle(account, ['accounts', name]),
    ),
    ...(Array.isArray(routes) ? routes : []).flatMap((route, index) => checkStyle(route, ['routes', index])),
  ];
}

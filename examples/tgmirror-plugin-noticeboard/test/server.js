import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

const MAX_LENGTH = 400;

/** Starts an in-memory Noticeboard server on loopback. */
export async function startServer({ clock = Date } = {}) {
  const authorsByToken = new Map();
  const notes = new Map();
  const altTexts = new Map();
  let lastId = 0;
  const listNotes = (author) => [...notes.values()].filter((note) => note.author === author);

  function saveNote(fields, body) {
    const note = { ...fields, ...JSON.parse(body) };
    if ([...note.text].length > MAX_LENGTH) return [422];
    notes.set(note.id, note);
    return [200, note];
  }

  /** Returns the response's status and body. */
  function handleRequest(method, { pathname, searchParams }, author, body) {
    if (!author) return [401];
    const note = notes.get(pathname.split('/')[2]);
    const id = String(++lastId);
    switch (`${method} ${pathname.replace(/\d+$/, ':id')}`) {
      case 'GET /me':
        return [200, { name: author }];
      case 'POST /files':
        altTexts.set(id, searchParams.get('alt'));
        return [200, { id }];
      case 'GET /notes':
        return [200, listNotes(author).filter((other) => other.created_at >= Number(searchParams.get('since')))];
      case 'POST /notes':
        return saveNote({ id, url: `${url}/notes/${id}`, author, created_at: clock.now() }, body);
      case 'GET /notes/:id':
        return note ? [200, note] : [404];
      case 'PUT /notes/:id':
        return note?.author === author ? saveNote(note, body) : [404];
      case 'DELETE /notes/:id':
        return note?.author === author && notes.delete(note.id) ? [200, note] : [404];
      default:
        return [404];
    }
  }

  const server = createServer(async (request, response) => {
    const author = authorsByToken.get(request.headers.authorization?.replace('Bearer ', ''));
    const [status, body = {}] = handleRequest(request.method, new URL(request.url, url), author, await buffer(request));
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;

  return {
    addAccount(name) {
      const token = crypto.randomUUID();
      authorsByToken.set(token, name);
      return {
        config: { provider: 'noticeboard', url, token },
        getTimeline: () =>
          listNotes(name).map((note) => ({
            ...note,
            replyTo: note.reply_to,
            media: note.files.map((id) => ({ kind: 'image', alt: altTexts.get(id) })),
          })),
        revoke: () => void authorsByToken.delete(token),
      };
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

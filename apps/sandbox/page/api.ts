/** Resolves with an error message, or with undefined on success. */
export async function sendRequest(method: string, path: string, body?: FormData): Promise<string | undefined> {
  try {
    const result: { error?: string } = await (await fetch(path, { method, body })).json();
    return result.error;
  } catch {
    return 'The demo server is unreachable. Restart the demo, and open the URL that it prints.';
  }
}

const form = document.forms[0] as HTMLFormElement;
const tokenInput = form.elements.namedItem('token') as HTMLInputElement;
const nextInput = form.elements.namedItem('next') as HTMLInputElement;
const parameters = new URLSearchParams(location.search);

/** A URL fragment is never sent to a server or logged. It is removed from the history before submitting. */
function submitTokenFromFragment(): void {
  const token = location.hash.match(/^#token=(.+)/)?.[1];
  if (!token) return;
  history.replaceState(null, '', location.pathname + location.search);
  tokenInput.value = decodeURIComponent(token);
  form.submit();
}

// This page is also the response to any other URL that is requested without a session.
nextInput.value =
  location.pathname === '/login' ? (parameters.get('next') ?? '/') : location.pathname + location.search;
if (parameters.has('failed')) {
  tokenInput.ariaInvalid = 'true';
  document.querySelector('#error')?.append('The token is invalid. Check it and retry.');
}
tokenInput.focus();
addEventListener('hashchange', submitTokenFromFragment);
submitTokenFromFragment();

export {};

interface NameFields {
  title?: string;
  first_name?: string;
  last_name?: string;
  username?: string;
}

/** The display name of a chat or a user, and its username in lower case. */
export function getPeerNames({ title, first_name, last_name, username }: NameFields): {
  name?: string;
  username?: string;
} {
  return { name: title ?? (last_name ? `${first_name} ${last_name}` : first_name), username: username?.toLowerCase() };
}

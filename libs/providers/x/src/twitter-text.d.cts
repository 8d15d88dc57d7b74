/** twitter-text, which is slow to load and rarely needed, loaded on the first call. */
declare function loadTwitterText(): typeof import('twitter-text');

export = loadTwitterText;

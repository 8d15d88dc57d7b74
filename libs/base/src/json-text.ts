declare const valueType: unique symbol;

/** The JSON of a `T`, for code that stores or forwards the value without reading it. */
export type JsonText<T> = string & { readonly [valueType]: T };

export const toJsonText = <T extends object>(value: T): JsonText<T> => JSON.stringify(value) as JsonText<T>;

export const parseJsonText = <T>(text: JsonText<T>): T => JSON.parse(text);

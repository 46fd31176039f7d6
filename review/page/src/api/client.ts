// Requests to the server, typed by its schema. A failure's message can be shown as it is.

import type { paths } from "./schema";

export type Path = keyof paths;
type Json<Part> = Part extends { content: { "application/json": infer Value } } ? Value : never;
type Reply<Call> = Call extends { responses: { 200: infer Ok } } ? Json<Ok> : never;
type Body<Call> = Call extends { requestBody: infer Sent } ? Json<Sent> : undefined;
type Filled<Part> = [Part] extends [undefined] ? unknown : NonNullable<Part>;
/** The values of a route's path and of its query, in one object. */
type Values<Call> = Call extends { parameters: { path?: infer Named; query?: infer Query } }
  ? Filled<Named> & Filled<Query> & object
  : never;

export class Failure extends Error {
  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : `${error}`);

/** Relative, so that the page also works under a proxy's prefix. */
function address(path: Path, values: object): string {
  const query = new URLSearchParams();
  let filled = path.slice(1);
  for (const [name, value] of Object.entries(values)) {
    if (path.includes(`{${name}}`)) filled = filled.replace(`{${name}}`, encodeURIComponent(value));
    else for (const one of [value ?? []].flat()) query.append(name, one);
  }
  return query.size ? `${filled}?${query}` : filled;
}

export const urlOf = <P extends Path>(path: P, values: Values<paths[P]["get"]>) =>
  address(path, values);

export async function request(url: string, options?: RequestInit): Promise<Response> {
  const response = await fetch(url, options).catch(() => {
    throw new Failure("the server does not answer");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Failure(detail ?? `the server failed (${response.status})`, response.status);
}

export async function get<P extends Path>(
  path: P,
  values: Values<paths[P]["get"]>,
): Promise<Reply<paths[P]["get"]>> {
  return (await request(address(path, values))).json();
}

export async function post<P extends Path>(
  path: P,
  values: Values<paths[P]["post"]>,
  body: Body<paths[P]["post"]>,
  options?: RequestInit,
): Promise<Reply<paths[P]["post"]>> {
  const headers = { "Content-Type": "application/json" };
  const sent = { ...options, method: "POST", headers, body: JSON.stringify(body) };
  return (await request(address(path, values), sent)).json();
}

// Requests to the server. A failure is an Error whose message can be shown as it is.

export const address = (path, query) => route(`/sessions${path}`, query);

export function route(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    [value ?? []].flat().map((one) => [name, one]),
  );
  return `api${path}${pairs.length ? `?${new URLSearchParams(pairs)}` : ""}`;
}

export async function request(url, body) {
  const headers = { "Content-Type": "application/json" };
  const options = body ? { method: "POST", headers, body: JSON.stringify(body) } : {};
  const response = await fetch(url, options).catch(() => {
    throw new Error("the server does not answer");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail ?? `the server failed (${response.status})`);
}

export const json = async (url, body) => (await request(url, body)).json();

/** Run `task` now and then about once a second while the tab is seen. Gives a way to stop. */
export function poll(task) {
  let running = true;
  (async () => {
    for (let first = true; running; first = false) {
      if (first || !document.hidden) await task();
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
  })();
  return () => (running = false);
}

// Who is at this tab.

import { signal } from "@preact/signals";
import { get } from "../api/client";
import { form } from "../ui/dialogs";

export const name = signal(localStorage.getItem("supervisor") ?? "");

/** What questions are lent to. It outlives a reload, and so do the loans. */
export const tab =
  sessionStorage.getItem("tab") ?? crypto.getRandomValues(new Uint32Array(3)).join();
sessionStorage.setItem("tab", tab);

export async function askName(suggested = name.value) {
  const field = { label: "Name in the log", value: suggested, maxLength: 100, pattern: ".*\\S.*" };
  const [typed] = (await form("Who is reviewing?", [field], "Save")) ?? [];
  if (!typed) return;
  name.value = typed.trim();
  localStorage.setItem("supervisor", name.value);
}

let finding: Promise<void> | undefined;

async function findName() {
  const server = await get("/api/reviewer", {});
  if (server.certain) name.value = server.name;
  else await askName(server.name);
}

/** Asks for it at first use. It is empty if the person would not say. */
export async function knownName(): Promise<string> {
  if (!name.value) {
    finding ??= findName().finally(() => {
      finding = undefined;
    });
    await finding;
  }
  return name.value;
}

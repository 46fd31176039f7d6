// The classes of all sessions: add one, rename one, or make two one.

import { useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { get, post } from "../api/client";
import type { ClassUse, Done } from "../api/types";
import { Activity, Shell, UndoButton } from "../shell";
import { CLASSES, GRID, link } from "../state/address";
import { allSaved, inLine } from "../state/outbox";
import { knownName } from "../state/reviewer";
import { Button } from "../ui/button";
import { confirmed, form } from "../ui/dialogs";
import { useFetched } from "../ui/hooks";
import { focusKeys, useKeys } from "../ui/keys";
import { pick } from "../ui/picker";
import { complain, toast } from "../ui/toasts";
import { counted, sentence } from "../ui/words";
import { Left, listOf } from "./links";

const NAME = { label: "Name", maxLength: 200, pattern: ".*\\S.*" };

async function read() {
  await allSaved();
  const uses = await get("/api/classes", {});
  return { uses, last: await get("/api/joint-edits/last", { sort: "classes" }) };
}

export function ClassesPage() {
  const { value: { uses = [], last = null } = {}, failure, again } = useFetched(read, []);
  const [search, left] = [useSignal(""), useSignal<Done["left"]>([])];
  const input = useRef<HTMLInputElement>(null);

  async function send(told: string, request: (supervisor: string) => Promise<Done>) {
    try {
      const supervisor = await knownName();
      if (!supervisor) return;
      const done = await inLine(() => request(supervisor));
      toast(`${told}${done.summary}, in ${counted(done.made, "session")}`);
      left.value = done.left;
    } catch (error) {
      complain(error);
    }
    again();
  }

  const change = (op: "add" | "rename" | "merge", name: string, to = "") =>
    send("", (supervisor) => post("/api/classes", {}, { op, name, to, supervisor }));

  async function add() {
    const [name] =
      (await form("Add a class to every session", [{ ...NAME, value: "" }], "Add")) ?? [];
    if (name) change("add", name);
  }

  async function rename({ name }: ClassUse) {
    const [to] =
      (await form(`Rename “${name}” in every session`, [{ ...NAME, value: name }], "Rename")) ?? [];
    if (to) change("rename", name, to);
  }

  async function merge({ name, objects }: ClassUse) {
    const others = uses.filter((use) => use.name !== name);
    const options = others.map((use) => ({
      value: use.name,
      label: use.name,
      hint: `${use.objects}`,
    }));
    const into = await pick({ title: `Merge “${name}” into`, options });
    const effect = `${counted(objects, "object")} will be labelled “${into}”. You can undo it.`;
    if (into && (await confirmed(`Merge “${name}” into “${into}”?`, effect, "Merge")))
      change("merge", name, into);
  }

  async function undo() {
    await allSaved();
    const edit = await get("/api/joint-edits/last", { sort: "classes" }).catch(complain);
    if (!edit) return;
    const what = `${edit.supervisor} ${edit.summary}. Later edits stand.`;
    if (await confirmed("Undo this in every session?", what, "Undo"))
      send("Took back: ", (supervisor) =>
        post("/api/joint-edits/undo", {}, { id: edit.id, supervisor }),
      );
  }

  const shown = uses.filter(({ name }) => name.toLowerCase().includes(search.value.toLowerCase()));
  const onChosen = (run: (use: ClassUse) => unknown) => () => {
    const rows = [...document.querySelectorAll(".classes tbody tr")];
    const use =
      shown[
        Math.max(
          rows.findIndex((row) => row.contains(document.activeElement)),
          0,
        )
      ];
    if (use) run(use);
  };
  useKeys(() => [
    { keys: ["/"], help: "Find a class", run: () => input.current?.focus() },
    focusKeys("Choose a class", ".classes td:first-child a"),
    { keys: ["A"], help: "Add a class", run: add },
    { keys: ["N"], help: "Give it a new name", run: onChosen(rename) },
    { keys: ["M"], help: "Merge it into another", run: onChosen(merge) },
  ]);

  const controls = (
    <>
      <Activity offline={Boolean(failure)} />
      <UndoButton run={undo} summary={last?.summary} />
    </>
  );
  const dismiss = () => {
    left.value = [];
  };
  const title = "These sessions were left as they are. Make the same change again to take them in";
  return (
    <Shell
      place={CLASSES}
      controls={controls}
      banner={left.value.length > 0 && <Left {...{ title, dismiss }} left={left.value} />}
    >
      <div class="page report classes">
        <div>
          <div class="title">
            <h1>Classes</h1>
            <input
              type="search"
              placeholder="Find a class"
              aria-label="Find a class"
              ref={input}
              onInput={(event) => {
                search.value = event.currentTarget.value;
              }}
            />
            <Button label="Add a class" hotkey="A" kind="primary" run={add} />
          </div>
          {failure && <p class="nothing">{sentence(failure)}.</p>}
          {last && (
            <p class="muted">
              Last change: {last.supervisor} {last.summary}.
              {last.unfinished && " It is unfinished: make it again, or undo it."}
            </p>
          )}
          <section>
            <table>
              <thead>
                <tr>
                  <th scope="col">Class</th>
                  <th scope="col" class="number">
                    Objects
                  </th>
                  <th scope="col" class="number">
                    Sessions that offer it
                  </th>
                  <td />
                </tr>
              </thead>
              <tbody>
                {shown.map((use) => (
                  <tr key={use.name}>
                    <td>
                      <a
                        href={`${link(GRID)}?${new URLSearchParams({ value: use.name })}`}
                        title="Check it in the grid"
                      >
                        {use.name}
                      </a>
                    </td>
                    <td class="number">
                      <a href={listOf({ kind: "label", value: use.name, state: "standing" })}>
                        {use.objects.toLocaleString()}
                      </a>
                    </td>
                    <td class="number">{use.sessions.toLocaleString()}</td>
                    <td class="number">
                      <Button
                        label="Rename"
                        aria-label={`Rename ${use.name}`}
                        kind="quiet"
                        run={() => rename(use)}
                      />
                      <Button
                        label="Merge"
                        aria-label={`Merge ${use.name}`}
                        kind="quiet"
                        run={() => merge(use)}
                      />
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          </section>
        </div>
      </div>
    </Shell>
  );
}

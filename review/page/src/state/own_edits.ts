// The edits that this tab made and has not taken back. Two people may share a name, but not these.

import { signal } from "@preact/signals";
import type { Step } from "../api/types";

const MOST_KEPT = 500;

export interface OwnEdit {
  session: string;
  revision: number;
  summary: string;
}

const edits = signal<OwnEdit[]>(JSON.parse(sessionStorage.getItem("edits") ?? "[]"));
edits.subscribe((value) => sessionStorage.setItem("edits", JSON.stringify(value)));

export const ownEdits = {
  /** In this session, or in any. */
  latest: (session?: string) =>
    edits.value.findLast((edit) => !session || edit.session === session),

  add(session: string, { revision, summary }: Step) {
    edits.value = [...edits.value.slice(-MOST_KEPT), { session, revision, summary }];
  },

  /** Those from this revision on. */
  forget(session: string, revision: number) {
    edits.value = edits.value.filter(
      (edit) => edit.session !== session || edit.revision < revision,
    );
  },
};

// Short notices. One of each kind is shown at a time, and a failure stays longer.

import { signal } from "@preact/signals";
import { messageOf } from "../api/client";
import { sentence } from "./words";

const SHOWN_MS = { saved: 4000, agents: 4000, held: 4000, failed: 10_000 };

interface Toast {
  text: string;
  kind: keyof typeof SHOWN_MS;
}

const toasts = signal<Toast[]>([]);

function dismiss(gone: Toast) {
  toasts.value = toasts.value.filter((other) => other !== gone);
}

export function toast(text: string, kind: Toast["kind"] = "saved") {
  const notice = { text, kind };
  toasts.value = [...toasts.peek().filter((other) => other.kind !== kind), notice];
  setTimeout(() => dismiss(notice), SHOWN_MS[kind]);
}

export const complain = (error: unknown) => toast(messageOf(error), "failed");

export function Toasts() {
  return (
    <div id="toasts" aria-live="polite">
      {toasts.value.map((notice) => (
        <div
          key={notice.kind}
          class={`toast ${notice.kind}`}
          role={notice.kind === "failed" ? "alert" : undefined}
          onPointerDown={() => dismiss(notice)}
        >
          {sentence(notice.text)}
        </div>
      ))}
    </div>
  );
}

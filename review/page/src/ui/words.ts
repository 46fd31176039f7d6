// How the page says things.

import type { ClaimRow, ClaimStatus, Step } from "../api/types";

export const STATUSES: Record<ClaimStatus, string> = {
  escalated: "question",
  unverified: "unverified",
  accepted: "accepted",
  rejected: "rejected",
};

const TYPES: Record<string, string> = { exist: "existence", attr: "attribute", rel: "relation" };
export const typeName = (type: string) => TYPES[type] ?? spoken(type);

export const keysOf = <Key extends string>(table: Record<Key, unknown>) =>
  Object.keys(table) as Key[];

export const spoken = (name: string) => name.replaceAll("_", " ");
export const sentence = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
export const agent = (role: string) => sentence(spoken(role));
export const who = (step: Step) => (step.by_person ? step.actor : agent(step.actor));
export const percent = (share: number, digits = 0) => `${(share * 100).toFixed(digits)}%`;
export const counted = (count: number, noun: string) =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const framesFrom = (start: number, end: number) =>
  start === end ? `frame ${start}` : `frames ${start} to ${end}`;

/** An id that begins a sentence keeps its case. */
export const statementOf = ({ statement, about }: ClaimRow) =>
  statement.startsWith(`${about} `) ? statement : sentence(statement);

export function clock(seconds: number) {
  const tenths = Math.round(seconds * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

export const when = (time: string) =>
  new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** A `class` attribute of those names that apply. */
export const classes = (...names: unknown[]) => names.filter(Boolean).join(" ");

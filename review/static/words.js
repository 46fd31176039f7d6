// How the page says things.

export const STATUSES = {
  escalated: "question",
  unverified: "unverified",
  accepted: "accepted",
  rejected: "rejected",
};
export const TYPES = { exist: "existence", label: "label", attr: "attribute", rel: "relation" };

export const spoken = (name) => name.replaceAll("_", " ");
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const agent = (role) => sentence(spoken(role));
export const who = (step) => (step.by_person ? step.actor : agent(step.actor));
export const percent = (share) => `${Math.round(share * 100)}%`;
export const counted = (count, noun) =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

export function clock(seconds) {
  const tenths = Math.round(seconds * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

export const when = (time) =>
  new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

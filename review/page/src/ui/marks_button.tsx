import { signal } from "@preact/signals";
import { Button } from "./button";
import { useKeys } from "./keys";

export const marksShown = signal(true);

function toggle() {
  marksShown.value = !marksShown.value;
}

export function MarksButton() {
  useKeys(() => [{ keys: ["H"], help: "Hide or show the marks", run: toggle }]);
  const label = marksShown.value ? "Hide marks" : "Show marks";
  return <Button label={label} hotkey="H" kind="quiet" run={toggle} />;
}

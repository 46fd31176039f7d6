interface Props {
  label: string;
  run?: () => unknown;
  hotkey?: string;
  kind?: "quiet" | "primary" | "yes" | "no";
  disabled?: boolean;
  autofocus?: boolean;
  title?: string;
  "aria-label"?: string;
  "aria-pressed"?: boolean;
}

/** Without `run`, it submits its form. */
export function Button({ label, run, hotkey, kind, ...more }: Props) {
  return (
    <button
      type={run ? "button" : "submit"}
      class={kind}
      onClick={() => run?.()}
      aria-label={label}
      aria-keyshortcuts={hotkey}
      {...more}
    >
      {hotkey && <kbd>{hotkey}</kbd>}
      <span>{label}</span>
    </button>
  );
}

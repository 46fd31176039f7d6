// Dialogs. Each opens at once, so that it gets the very next key, and resolves to what was chosen,
// or to undefined if it was dismissed.

import { type ComponentChildren, render } from "preact";
import { Button } from "./button";

export type Finish<Result> = (result?: Result) => void;

export function dialog<Result>(
  title: string,
  content: (finish: Finish<Result>) => ComponentChildren,
  kind = "",
): Promise<Result | undefined> {
  return new Promise((resolve) => {
    const element = document.body.appendChild(document.createElement("dialog"));
    const finish: Finish<Result> = (result) => {
      resolve(result);
      element.close();
      render(null, element);
      element.remove();
    };
    Object.assign(element, { className: kind, ariaLabel: title });
    element.addEventListener("close", () => finish());
    element.addEventListener("mousedown", (event) => event.target === element && finish());
    render(
      <div>
        <h2>{title}</h2>
        {content(finish)}
      </div>,
      element,
    );
    element.showModal();
    element.querySelector("input")?.select();
  });
}

/** Without `run`, its main button submits the form. */
export function Footer(props: { action: string; cancel: () => void; run?: () => void }) {
  const { action, cancel, run } = props;
  return (
    <footer>
      <Button label="Cancel" hotkey="Esc" run={cancel} />
      <Button label={action} hotkey="↵" kind="primary" autofocus={Boolean(run)} run={run} />
    </footer>
  );
}

export const confirmed = (title: string, text: string, action: string) =>
  dialog<true>(title, (finish) => (
    <>
      <p>{text}</p>
      <Footer action={action} cancel={finish} run={() => finish(true)} />
    </>
  ));

interface Field {
  label: string;
  value: string | number;
  min?: number;
  max?: number;
  maxLength?: number;
  pattern?: string;
}

/** Gives the values in the order of the fields. */
export function form(title: string, fields: Field[], action: string) {
  return dialog<string[]>(title, (finish) => (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        finish([...event.currentTarget.querySelectorAll("input")].map((input) => input.value));
      }}
    >
      {fields.map(({ label, value, ...limits }, at) => {
        const input = { id: `field-${at}`, required: true, defaultValue: value, ...limits };
        return (
          <label key={label} for={input.id}>
            {label}
            {typeof value === "number" ? <input type="number" {...input} /> : <input {...input} />}
          </label>
        );
      })}
      <Footer action={action} cancel={finish} />
    </form>
  ));
}

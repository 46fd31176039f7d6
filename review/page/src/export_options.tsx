// The form that asks how to export. It shows only what the chosen format takes.

import { useState } from "preact/hooks";
import type { components } from "./api/schema";
import { dialog, type Finish, Footer } from "./ui/dialogs";

export type Choices = Record<string, components["schemas"]["Choices"]>;
type Option = Choices[string]["options"][number];
export type Chosen = { format: string } & Record<string, string>;

interface Field {
  name: Option | "everything";
  label: string;
  hint?: string;
  number?: { defaultValue?: number; min?: number; max?: number; step?: string };
}

const FIELDS: Field[] = [
  { name: "pictures", label: "With pictures", hint: "COCO's frames, or PVSG's masks" },
  {
    name: "accepted_only",
    label: "Only what is accepted",
    hint: "A set to train on then leaves out the pictures that show something undecided",
  },
  { name: "everything", label: "All sessions of the store" },
  { name: "step", label: "One picture in so many frames", number: { defaultValue: 1, min: 1 } },
  {
    name: "split",
    label: "Share of the videos for validation",
    number: { defaultValue: 0.2, min: 0, max: 0.99, step: "any" },
  },
  { name: "seed", label: "Seed of the split", number: { defaultValue: 0 } },
  {
    name: "tolerance",
    label: "Per cent by which a box between keys may be off",
    hint: "If empty, 2 for a model's boxes and 0 for your file's",
    number: { min: 0, max: 25, step: "any" },
  },
];

export const askOptions = (choices: Choices, format: string, pictures: boolean) =>
  dialog<Chosen>("Export", (finish) => <Options {...{ choices, format, pictures, finish }} />);

function Options(props: {
  choices: Choices;
  format: string;
  pictures: boolean;
  finish: Finish<Chosen>;
}) {
  const { choices, finish } = props;
  const [format, setFormat] = useState(props.format);
  const [ticked, setTicked] = useState<Record<string, boolean>>({ pictures: props.pictures });
  const { options = [], set_options = [], always_a_set = false } = choices[format] ?? {};
  const applies = ({ name }: Field) =>
    name === "everything" ||
    (options.includes(name) &&
      (always_a_set || ticked.pictures || !set_options.includes(name)) &&
      (ticked.everything || !["split", "seed"].includes(name)));
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        const given = [...new FormData(event.currentTarget)].filter(([, value]) => value !== "");
        finish({ ...Object.fromEntries(given.map(([name, value]) => [name, `${value}`])), format });
      }}
    >
      <label>
        Format
        <select value={format} onChange={(event) => setFormat(event.currentTarget.value)}>
          {Object.keys(choices).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </label>
      {FIELDS.filter(applies).map(({ name, label, hint, number }) => (
        <label key={name} for={`export-${name}`} class={number ? "" : "tick"}>
          {label}
          {number ? (
            <input id={`export-${name}`} type="number" name={name} {...number} />
          ) : (
            <input
              id={`export-${name}`}
              type="checkbox"
              name={name}
              value="true"
              checked={ticked[name] ?? false}
              onChange={(event) => setTicked({ ...ticked, [name]: event.currentTarget.checked })}
            />
          )}
          {hint && <small>{hint}</small>}
        </label>
      ))}
      <Footer action="Export" cancel={finish} />
    </form>
  );
}

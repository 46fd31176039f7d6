// The claims that pass the filter, and the filter itself.

import type { Signal } from "@preact/signals";
import { useMemo, useRef } from "preact/hooks";
import { useKeys } from "../ui/keys";
import { LongList } from "../ui/long_list";
import { Badge } from "../ui/parts";
import { classes, keysOf, STATUSES, statementOf, typeName } from "../ui/words";
import { ABOUT_FRAMES, type Scene } from "./scene";

const ROW = 28;
/** Always the same, since a chip that appeared could move the picture under a drag. */
const TYPES = ["exist", "label", "attr", "rel", ABOUT_FRAMES];

export function ClaimList({ scene }: { scene: Scene }) {
  const [{ claims }, all, selected] = [
    scene.shown.value,
    scene.graph.value.claims,
    scene.claim.value,
  ];

  /** A claim that was just rejected has left the list, and the next is the one after its place. */
  function move(key: string) {
    const order = new Map([...all.keys()].map((id, at) => [id, at]));
    const place = (id = "") => order.get(id) ?? -1;
    const here = place(selected?.id);
    const next =
      key === "↓"
        ? claims.find(({ id }) => place(id) > here)
        : claims.findLast(({ id }) => place(id) < here);
    if (next) scene.select(next.id);
  }

  useKeys(() => [{ keys: ["↑", "↓"], help: "Choose a claim", run: move, repeats: true }]);
  const reveal = selected ? claims.indexOf(selected) : -1;
  return (
    <div class="panel claims">
      <div class="head">
        <h3>Claims</h3>
        <span class="muted">
          {claims.length.toLocaleString()} of {all.size.toLocaleString()}
        </span>
      </div>
      <LongList items={claims} height={ROW} reveal={reveal} nothing="Nothing matches the filter.">
        {(claim, style) => (
          <div
            key={claim.id}
            class={classes("row", claim === selected && "selected")}
            style={style}
            data-id={claim.id}
            onPointerDown={() => scene.select(claim.id)}
          >
            <span title={claim.statement}>{statementOf(claim)}</span>
            <Badge of={claim} />
          </div>
        )}
      </LongList>
    </div>
  );
}

export function Filters({ scene }: { scene: Scene }) {
  const input = useRef<HTMLInputElement>(null);
  const { claims } = scene.graph.value;
  const byStatus = useMemo(() => Map.groupBy(claims.values(), ({ status }) => status), [claims]);
  useKeys(() => [{ keys: ["/"], help: "Search", run: () => input.current?.select() }]);

  async function selectNamed() {
    await scene.find();
    const [entity] = scene.named.value;
    if (entity) scene.select(entity.existence);
  }

  return (
    <div class="filters">
      <input
        type="search"
        placeholder="Search claims   /"
        aria-label="Search claims"
        maxLength={500}
        ref={input}
        value={scene.search.value}
        onInput={(event) => {
          scene.search.value = event.currentTarget.value;
        }}
        onKeyDown={({ key }) => key === "Enter" && selectNamed()}
      />
      <div class="chips">
        {keysOf(STATUSES).map((status) => (
          <Chip
            key={status}
            chosen={scene.statuses}
            value={status}
            label={STATUSES[status]}
            count={byStatus.get(status)?.length ?? 0}
          />
        ))}
        <span class="muted">Only</span>
        {TYPES.map((type) => (
          <Chip key={type} chosen={scene.types} value={type} label={typeName(type)} />
        ))}
      </div>
    </div>
  );
}

interface ChipProps<Value> {
  chosen: Signal<Set<Value>>;
  value: Value;
  label: string;
  count?: number;
}

function Chip<Value extends string>({ chosen, value, label, count }: ChipProps<Value>) {
  function toggle() {
    const next = new Set(chosen.value);
    if (!next.delete(value)) next.add(value);
    chosen.value = next;
  }
  const tone = count !== undefined && value;
  return (
    <button
      type="button"
      class={classes("chip", tone)}
      aria-pressed={chosen.value.has(value)}
      onClick={toggle}
    >
      {label}
      {count !== undefined && <small>{count.toLocaleString()}</small>}
    </button>
  );
}

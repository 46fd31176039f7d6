// Choosing another entity, and saying what a merge with it would lose.

import { useLayoutEffect } from "preact/hooks";
import { get } from "../api/client";
import { allSaved } from "../state/outbox";
import type { Session } from "../state/session";
import { dialog, type Finish, Footer } from "../ui/dialogs";
import { useFetched } from "../ui/hooks";
import { pick } from "../ui/picker";
import { Thumbnail } from "../ui/picture";
import { framesFrom, sentence } from "../ui/words";
import type { Scene } from "./scene";
import type { Entity } from "./scene_graph";

/** The `likely` come first, and then the nearest in time. */
export function pickEntity(
  { graph, film }: Scene,
  title: string,
  beside: Entity,
  likely: (other: Entity) => boolean,
) {
  const distance = ({ start, end }: Entity) => Math.max(start - beside.end, beside.start - end, 0);
  const options = [...graph.value.entities.values()]
    .filter(({ id, status }) => id !== beside.id && status !== "rejected")
    .sort((a, b) => Number(likely(b)) - Number(likely(a)) || distance(a) - distance(b))
    .map((other) => ({
      value: other,
      label: other.name,
      words: [other.id],
      hint: film.still ? "" : framesFrom(other.start, other.end),
      picture: () =>
        other.portrait && (
          <Thumbnail film={film} frame={other.portrait.frame} boxes={[other.portrait.box]} />
        ),
    }));
  return pick({ title, options });
}

/** A merge that loses nothing needs no second key. */
export const confirmMerge = (session: Session, entity: Entity, into: Entity) =>
  dialog<true>(`Merge ${entity.name} into ${into.name}?`, (finish) => (
    <Losses {...{ session, entity, into, finish }} />
  ));

function Losses(props: { session: Session; entity: Entity; into: Entity; finish: Finish<true> }) {
  const { session, finish } = props;
  const { value: losses, failure } = useFetched(async () => {
    await allSaved();
    const { realId } = session.outbox;
    const pair = { entity: realId(props.entity.id), into: realId(props.into.id) };
    return get("/api/sessions/{session}/merge-losses", { session: session.id, ...pair });
  }, []);
  useLayoutEffect(() => {
    if (losses?.length === 0) finish(true);
    else document.querySelector<HTMLElement>("dialog .primary")?.focus();
  }, [losses]);
  if (!losses) return <p class="muted">{sentence(failure ?? "finding what would be lost…")}</p>;
  return (
    <>
      <p>This would be lost:</p>
      <ul>
        {losses.map((loss) => (
          <li key={loss}>{sentence(loss)}</li>
        ))}
      </ul>
      <Footer action="Merge anyway" cancel={finish} run={() => finish(true)} />
    </>
  );
}

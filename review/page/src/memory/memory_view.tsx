// The memory: video, graph, timeline and claims, with one selection among them.

import { useMemo } from "preact/hooks";
import type { Film } from "../state/film";
import type { Session } from "../state/session";
import { useOwned } from "../ui/hooks";
import { useKeys } from "../ui/keys";
import { classes, sentence } from "../ui/words";
import { actionsFor } from "./actions";
import { BoxEditor } from "./box_editor";
import { ClaimList, Filters } from "./claim_list";
import { Graph } from "./graph";
import { Inspector } from "./inspector";
import { Player } from "./player";
import { Scene } from "./scene";
import { Timeline } from "./timeline";

export function MemoryView({ session, film }: { session: Session; film: Film }) {
  const scene = useOwned(() => new Scene(session, film));
  const editor = useMemo(() => new BoxEditor(film), [film]);
  const actions = () => actionsFor(scene, editor);
  const addObject = () =>
    actions()
      .find(({ group }) => group === "scene")
      ?.run();
  useKeys(() => [
    { keys: ["Esc"], help: "Select nothing", run: () => scene.select(null) },
    ...actions().map(({ key, label, run }) => ({
      keys: key === "Delete" ? [key, "Backspace"] : [key],
      help: label.replace("…", ""),
      run,
    })),
  ]);
  const failure = scene.failure.value && `${sentence(scene.failure.value)}. Trying again…`;
  if (!scene.loaded.value) return <p class="nothing">{failure ?? "Opening…"}</p>;
  return (
    <div class={classes("memory", film.still && "still")}>
      <Filters scene={scene} />
      <Player scene={scene} editor={editor} addObject={addObject} />
      <Graph scene={scene} />
      {!film.still && <Timeline scene={scene} />}
      <ClaimList scene={scene} />
      <Inspector scene={scene} actions={actions} failure={failure} />
    </div>
  );
}

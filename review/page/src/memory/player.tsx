// The video with its boxes. In motion the browser plays the working copy; at rest, the exact frame
// is shown. Boxes are only ever drawn over the picture of their own frame.

import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Box } from "../api/types";
import { useDemand, usePicture } from "../state/pictures";
import { Button } from "../ui/button";
import { form } from "../ui/dialogs";
import { useSize } from "../ui/hooks";
import { useKeys } from "../ui/keys";
import { MarksButton, marksShown } from "../ui/marks_button";
import { around, FrameImage, Mark, Veil, viewBox, viewport } from "../ui/picture";
import { toast } from "../ui/toasts";
import { classes, clock } from "../ui/words";
import type { BoxEditor } from "./box_editor";
import { ClickMarks, type Clicks } from "./clicks";
import { JobList } from "./jobs";
import { Marks } from "./marks";
import type { Scene } from "./scene";

const STEPS_AHEAD = [1, 2, -1, 3];

interface Props {
  scene: Scene;
  editor: BoxEditor;
  addObject: () => void;
}

export function Player({ scene, editor, addObject }: Props) {
  const { film } = scene;
  const [frame, resting] = [scene.frame.value, scene.motion.value === "rest"];
  const [screen, size] = useSize<HTMLDivElement>();
  const [zoom, toggleZoom] = useZoom(scene);
  const view = viewport(around(film, zoom, size.width / size.height, 0.8), size);

  // The last frame stays until the next has come, so that stepping does not flicker.
  const last = useRef<number | null>(null);
  const picture = usePicture(film.picture(resting ? frame : (last.current ?? frame)));
  const ready = resting && Boolean(picture.src && scene.here.value);
  if (ready) last.current = frame;
  const rested = useRef(true);
  rested.current = ready || (rested.current && resting);
  const drawn = resting ? (rested.current ? last.current : null) : frame;
  useDemand(ready ? STEPS_AHEAD.map((by) => film.picture(film.step(frame, by))) : [], "next");

  const asking = editor.asking.value;
  const keep = (box: Box) =>
    ready ? asking?.finish(box) : toast("The frame has not come yet. Enter keeps the box.", "held");
  useKeys(() => (asking ? editor.keys(view.region, keep) : []), "mode");

  return (
    <div class="panel player">
      <div class="screen" ref={screen}>
        {!film.still && <Video scene={scene} hidden={resting && rested.current} />}
        <svg
          id="canvas"
          class={classes(asking && "drawing")}
          role="img"
          aria-label="The video with its boxes"
          viewBox={viewBox(view.region)}
          data-ready={ready ? frame : undefined}
          onPointerDown={(down) => editor.begin(down, keep)}
          onContextMenu={(event) => asking?.clicks && event.preventDefault()}
        >
          {resting && drawn !== null && <FrameImage film={film} frame={drawn} />}
          {marksShown.value && drawn !== null && (
            <Marks {...{ scene, editor, view }} frame={drawn} editable={ready && !asking} />
          )}
          {asking?.clicks && <ClickMarks clicks={asking.clicks} view={view} />}
          {editor.draft.value && (
            <Mark box={editor.draft.value} view={view} tone="selected draft" />
          )}
        </svg>
        {resting && !ready && (
          <Veil frame={frame} failure={picture.failure ?? scene.boxes.failure.value ?? undefined} />
        )}
        {asking && (
          <p class="prompt">
            <b>{asking.text}</b> · {hintFor(asking.clicks)} · Esc cancels
          </p>
        )}
      </div>
      <div class="bar">
        {!film.still && <Transport scene={scene} />}
        <span class="spacer" />
        <Button
          label="Zoom"
          hotkey="Z"
          kind="quiet"
          aria-pressed={zoom.length > 0}
          disabled={!scene.claim.value}
          run={toggleZoom}
        />
        <MarksButton />
        <Button label="Add object" hotkey="A" run={addObject} />
      </div>
      <JobList scene={scene} />
      {film.why_not_exact && <p class="caveat">{film.why_not_exact}</p>}
    </div>
  );
}

function hintFor(clicks?: Clicks) {
  if (!clicks) return "or arrows to move, Shift to resize, Enter";
  return clicks.notice.value ?? "Shift-click excludes · Enter keeps it";
}

/** The boxes that the view is zoomed to. Another selection, or any play, ends the zoom. */
function useZoom(scene: Scene): [Box[], () => void] {
  const zoom = useSignal<Box[]>([]);
  const subjects = scene.subjects.value.map(({ id }) => id);
  useLayoutEffect(() => {
    zoom.value = [];
  }, [subjects.join(), scene.motion.value === "rest"]);

  function toggle() {
    const boxes = subjects.map((id) => scene.here.value?.byEntity.get(id)?.box);
    zoom.value = zoom.value.length ? [] : boxes.filter((box) => box !== undefined);
  }

  useKeys(() => [{ keys: ["Z"], help: "Zoom to the selection", run: toggle }]);
  return [zoom.value, toggle];
}

function Video({ scene, hidden }: { scene: Scene; hidden: boolean }) {
  const { film } = scene;
  const ref = useRef<HTMLVideoElement>(null);
  const [motion, frame] = [scene.motion.value, scene.frame.value];

  useLayoutEffect(() => {
    if (ref.current && motion === "scrub") ref.current.currentTime = film.playTime(frame);
  }, [motion, frame]);

  useLayoutEffect(() => {
    const video = ref.current;
    if (!video || motion !== "play") return;
    let request = video.requestVideoFrameCallback(function follow(_, { mediaTime }) {
      scene.frame.value = film.playedAt(mediaTime);
      request = video.requestVideoFrameCallback(follow);
    });
    video.currentTime = film.playTime(frame);
    video.play().catch(() => {
      if (!video.error) return;
      toast("This browser cannot play the video. The arrow keys still work.", "failed");
      scene.goTo(frame);
    });
    return () => {
      video.cancelVideoFrameCallback(request);
      video.pause();
    };
  }, [motion]);

  const end = () => scene.goTo(film.last);
  return <video ref={ref} src={film.video} muted playsInline hidden={hidden} onEnded={end} />;
}

function Transport({ scene }: { scene: Scene }) {
  const { film } = scene;
  const [frame, playing] = [scene.frame.value, scene.motion.value === "play"];

  function play() {
    if (playing) return scene.goTo(frame);
    if (frame >= (film.samples.at(-1) ?? 0)) scene.frame.value = 0;
    scene.motion.value = "play";
  }

  function leap(key: string) {
    const { keyframes } = film;
    const next = key.endsWith("→")
      ? keyframes.find((other) => other > frame)
      : keyframes.findLast((other) => other < frame);
    scene.goTo(next ?? frame);
  }

  async function goTo() {
    const field = { label: `Frame, from 0 to ${film.last}`, value: frame, min: 0, max: film.last };
    const [typed] = (await form("Go to a frame", [field], "Go")) ?? [];
    if (typed) scene.goTo(Number(typed));
  }

  const step = (key: string) => scene.goTo(scene.frame.value, key === "→" ? 1 : -1);
  useKeys(() => [
    { keys: ["Space"], help: "Play or pause", run: play },
    { keys: ["←", "→"], help: "One frame back or on", run: step, repeats: true },
    { keys: ["Shift ←", "Shift →"], help: "Keyframes", run: leap },
    { keys: ["G"], help: "Go to a frame", run: goTo },
  ]);

  return (
    <>
      <Button label={playing ? "Pause" : "Play"} hotkey="Space" kind="quiet" run={play} />
      <button type="button" id="position" class="quiet" title="Go to a frame (G)" onClick={goTo}>
        {clock(film.timeOf(frame))} · frame {frame}
      </button>
    </>
  );
}

// The moment around a frame, in motion: a still cannot show "towards" or "push".

import { useSignal } from "@preact/signals";
import type { Film } from "../state/film";
import { Button } from "../ui/button";
import { useKeys } from "../ui/keys";

const SECONDS_EACH_WAY = 1.5;

/** It stays within the frame's own shot. */
export function useReplay(film: Film, frame: number) {
  const playing = useSignal(false);
  const stop = () => {
    playing.value = false;
  };
  const toggle = () => {
    playing.value = !playing.value && !film.still;
  };
  useKeys(() => [{ keys: ["Space"], help: "Play the moment", run: toggle }]);
  const [now, [first, last]] = [film.timeOf(frame), film.shotAround(frame)];
  const start = Math.max(now - SECONDS_EACH_WAY, film.timeOf(first));
  const end = Math.min(now + SECONDS_EACH_WAY, film.timeOf(last));
  return {
    video: playing.value && (
      <video
        src={`${film.video}#t=${start},${end}`}
        muted
        playsInline
        autoplay
        onPause={stop}
        onError={stop}
      />
    ),
    button: !film.still && (
      <Button label={playing.value ? "Stop" : "Play"} hotkey="Space" kind="quiet" run={toggle} />
    ),
  };
}

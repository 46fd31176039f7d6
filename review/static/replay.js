// The moment around a frame, in motion: a still cannot show "towards" or "push".

import { h } from "./dom.js";

const SECONDS_EACH_WAY = 1.5;

export function replay(film, onchange) {
  const video = h("video", { src: film.video, preload: "none", playsinline: true, hidden: true });
  let end;

  function stop() {
    if (video.hidden) return;
    video.pause();
    video.hidden = true;
    onchange();
  }

  /** Within the frame's own shot. */
  function toggle(frame) {
    if (!video.hidden) return stop();
    const shot = film.segments.filter((segment) => segment.shot === film.shotOf(frame));
    const [now, last] = [film.timeOf(frame), film.timeOf(shot.at(-1).end)];
    end = Math.min(now + SECONDS_EACH_WAY, last);
    video.currentTime = Math.max(now - SECONDS_EACH_WAY, film.timeOf(shot[0].start));
    video.hidden = false;
    video.play().catch(stop);
    onchange();
  }

  video.muted = true;
  video.addEventListener("timeupdate", () => video.currentTime >= end && stop());
  video.addEventListener("ended", stop);
  return { video, toggle, stop };
}

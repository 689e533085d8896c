// Moves and magnifies a picture in a frame, by pointer, pinch, wheel and key.
import type { TargetedEvent } from "preact";
import { useRef, useState } from "preact/hooks";

interface Size {
  width: number;
  height: number;
}

interface Point {
  x: number;
  y: number;
}

/** `zoom` is 1 when the picture fits. The point is how far its centre lies from the frame's. */
interface View extends Point {
  zoom: number;
}

type On<Kind extends Event> = TargetedEvent<HTMLElement, Kind>;

const FITTED: View = { zoom: 1, x: 0, y: 0 };
const CENTER: Point = { x: 0, y: 0 };
const LARGEST_SCALE = 16;
const ZOOM_STEP = 1.5;
const PAN_STEP = 60;
/** Wheel movement that doubles the zoom. A trackpad's pinch comes as much smaller movements, with Ctrl. */
const WHEEL_DOUBLING = 300;
const PINCH_DOUBLING = 70;

const clamp = (value: number, least: number, most: number) => Math.min(Math.max(value, least), most);
const distance = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y);

function pointOf({ currentTarget, clientX, clientY }: On<MouseEvent>): Point {
  const { left, top, width, height } = currentTarget.getBoundingClientRect();
  return { x: clientX - left - width / 2, y: clientY - top - height / 2 };
}

export function usePanZoom(frame: Size, picture: Size) {
  const [wanted, setView] = useState(FITTED);
  const pointers = useRef(new Map<number, Point>()).current;
  const fit = Math.min(frame.width / picture.width, frame.height / picture.height, 1);

  /** Keeps the picture from leaving the frame. */
  function confine({ zoom, x, y }: View): View {
    const spareX = Math.max(picture.width * fit * zoom - frame.width, 0) / 2;
    const spareY = Math.max(picture.height * fit * zoom - frame.height, 0) / 2;
    return { zoom, x: clamp(x, -spareX, spareX), y: clamp(y, -spareY, spareY) };
  }

  const pan = (dx: number, dy: number) => setView((old) => confine({ ...old, x: old.x + dx, y: old.y + dy }));

  /** What is under `still` stays there. */
  function magnify(factor: number, still = CENTER) {
    setView((old) => {
      const zoom = clamp(old.zoom * factor, 1, LARGEST_SCALE / fit);
      const growth = zoom / old.zoom;
      return confine({ zoom, x: still.x + (old.x - still.x) * growth, y: still.y + (old.y - still.y) * growth });
    });
  }

  const { zoom, x, y } = confine(wanted);
  const zoomIn = () => magnify(ZOOM_STEP);
  const zoomOut = () => magnify(1 / ZOOM_STEP);
  const reset = () => setView(FITTED);
  const toggle = (still?: Point) => (zoom > 1 ? reset() : magnify(fit < 1 ? 1 / fit : 2, still));

  const keys: Record<string, () => void> = {
    "+": zoomIn,
    "=": zoomIn,
    "-": zoomOut,
    "0": reset,
    ArrowLeft: () => pan(PAN_STEP, 0),
    ArrowRight: () => pan(-PAN_STEP, 0),
    ArrowUp: () => pan(0, PAN_STEP),
    ArrowDown: () => pan(0, -PAN_STEP),
  };

  const handlers = {
    onPointerDown(event: On<PointerEvent>) {
      event.currentTarget.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, pointOf(event));
    },
    onPointerMove(event: On<PointerEvent>) {
      const from = pointers.get(event.pointerId);
      if (!from) return;
      const to = pointOf(event);
      const other = [...pointers.values()].find((point) => point !== from);
      pointers.set(event.pointerId, to);
      if (other) magnify(distance(to, other) / Math.max(distance(from, other), 1), other);
      else pan(to.x - from.x, to.y - from.y);
    },
    onLostPointerCapture: ({ pointerId }: PointerEvent) => pointers.delete(pointerId),
    onDblClick: (event: On<MouseEvent>) => toggle(pointOf(event)),
    onWheel(event: On<WheelEvent>) {
      event.preventDefault();
      magnify(2 ** (-event.deltaY / (event.ctrlKey ? PINCH_DOUBLING : WHEEL_DOUBLING)), pointOf(event));
    },
    onKeyDown(event: KeyboardEvent) {
      if (!(event.key in keys) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      keys[event.key]();
    },
  };

  return { scale: fit * zoom, x, y, isFitted: zoom === 1, zoomIn, zoomOut, toggle: () => toggle(), handlers };
}

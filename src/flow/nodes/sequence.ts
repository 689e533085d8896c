import type { Machine } from "../interpreter/machine.ts";
import type { Behaviour, Kind, Node } from "../interpreter/program.ts";
import type { Frame } from "../interpreter/records.ts";

export function inTurn(children: readonly Node[]): Behaviour {
  const next = (machine: Machine, frame: Frame) => {
    const position = frame.position ?? 0;
    frame.position = position + 1;
    if (position < children.length) machine.start(frame, children[position].place);
    else machine.finish(frame);
  };
  return { enter: next, reply: next };
}

export const sequence: Kind = (_, { children }) => inTurn(children);

import type { Machine } from "../interpreter/machine.ts";
import type { Kind } from "../interpreter/program.ts";
import type { Frame } from "../interpreter/records.ts";
import { takeItems } from "./items.ts";

export const iterator: Kind = (attributes, node, program) => {
  const items = takeItems(attributes, node, program);
  const next = (machine: Machine, frame: Frame) => {
    const { position = 0, length = 0 } = frame;
    frame.position = position + 1;
    if (position < length) items.start(machine, frame, position);
    else machine.finish(frame);
  };
  return {
    enter(machine, frame) {
      frame.length = items.fix(machine, frame);
      next(machine, frame);
    },
    reply: next,
  };
};

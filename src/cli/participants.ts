import { pathToFileURL } from "node:url";
import { PixmillError } from "../errors/pixmill-error.ts";
import type { Engine, EngineOptions } from "../flow/index.ts";

interface ParticipantsModule {
  /** What the module exports as `options`, for `createEngine`. */
  options: EngineOptions;
  registerOn(engine: Engine): Promise<void>;
}

/** The module that `--participants` names. Names that start with `user_` are tasks, unless it says otherwise. */
export async function importParticipants(file: string | undefined): Promise<ParticipantsModule> {
  const flow = await import("../flow/index.ts");
  const { default: register, options = {} } =
    file === undefined ? { default() {} } : await import(pathToFileURL(file).href);
  if (typeof register !== "function") {
    throw new PixmillError("invalid-option", `${file} must export a default function that takes the engine.`);
  }
  return {
    options,
    async registerOn(engine) {
      // Work begins with the first registration, so all are held back until the module, which may await, has made them.
      const held: Parameters<Engine["register"]>[] = [[/^user_/, flow.tasks]];
      engine.register = (...registration) => {
        held.push(registration);
        return engine;
      };
      await register(engine);
      Reflect.deleteProperty(engine, "register");
      for (const registration of held) engine.register(...registration);
    },
  };
}

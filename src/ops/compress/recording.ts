import { type Picture, STRIP_ROWS, type Strip } from "../../image/picture.ts";

/** A picture that can be played again, and the function that plays it. */
export interface Playback {
  readonly picture: Picture;
  run(): Promise<void>;
}

/** Holds every frame of a picture, so that it can be encoded more than once. */
export class Recording {
  readonly source: Picture;
  readonly #frames: ((top: number) => Strip)[];

  constructor(source: Picture) {
    this.source = source;
    this.#frames = Array.from({ length: source.shape.frames }, () => source.frameBuffer());
    let frame = 0;
    source.listen((strip) => {
      source.copy(this.#frames[frame](strip[0].top), strip);
      if (source.endsFrame(strip)) frame++;
    });
  }

  play(): Playback {
    return this.#play(this.source.shape.height, (top) => top);
  }

  /** This many strips, spread evenly down the picture, as a picture of their own. */
  playSample(strips: number): Playback {
    const whole = Math.floor(this.source.shape.height / STRIP_ROWS);
    const topOf = (top: number) => Math.floor(((top / STRIP_ROWS + 0.5) * whole) / strips) * STRIP_ROWS;
    return this.#play(strips * STRIP_ROWS, topOf);
  }

  #play(height: number, topOf: (top: number) => number): Playback {
    const picture = this.source.derive({ height });
    const run = async () => {
      for (const stripAt of this.#frames) {
        await picture.pushFrame((top) =>
          stripAt(topOf(top)).map((band, plane) => ({ ...band, top: top * picture.planes[plane].density.y })),
        );
      }
    };
    return { picture, run };
  }
}

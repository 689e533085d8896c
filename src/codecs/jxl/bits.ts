import { cutShort } from "../heif/boxes.ts";

/** One of a field's four codings: a constant, or a base and a count of bits to add to it. */
type Coding = number | readonly [base: number, bits: number];

/** Reads the fields of JPEG XL's headers, lowest bit first. */
export class Bits {
  readonly #bytes: Uint8Array;
  #position = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  skip(count: number): void {
    this.#position += count;
    if (this.#position > this.#bytes.length * 8) throw cutShort();
  }

  read(count: number): number {
    this.skip(count);
    let value = 0;
    for (let at = this.#position - 1; at >= this.#position - count; at--) {
      value = value * 2 + ((this.#bytes[at >> 3] >> (at & 7)) & 1);
    }
    return value;
  }

  flag(): boolean {
    return this.read(1) === 1;
  }

  choice(...codings: Coding[]): number {
    const coding = codings[this.read(2)];
    return typeof coding === "number" ? coding : coding[0] + this.read(coding[1]);
  }

  enumerated(): number {
    return this.choice(0, 1, [2, 4], [18, 6]);
  }
}

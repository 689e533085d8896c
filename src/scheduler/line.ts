/** A place in a line, by which to leave it. */
export interface Place<T> {
  readonly value: T;
  before: Place<T> | undefined;
  after: Place<T> | undefined;
  left: boolean;
}

/** First in, first out, where joining and leaving from any place take constant time. */
export class Line<T> {
  size = 0;
  #first: Place<T> | undefined;
  #last: Place<T> | undefined;

  get first(): T | undefined {
    return this.#first?.value;
  }

  push(value: T): Place<T> {
    const place = { value, before: this.#last, after: undefined, left: false };
    if (this.#last) this.#last.after = place;
    else this.#first = place;
    this.#last = place;
    this.size++;
    return place;
  }

  remove(place: Place<T>): void {
    if (place.left) return;
    const { before, after } = place;
    if (before) before.after = after;
    else this.#first = after;
    if (after) after.before = before;
    else this.#last = before;
    place.before = place.after = undefined;
    place.left = true;
    this.size--;
  }

  /** Takes the first value from a line that is not empty. */
  shift(): T {
    const place = this.#first as Place<T>;
    this.remove(place);
    return place.value;
  }

  toArray(): T[] {
    const values = [];
    for (let place = this.#first; place; place = place.after) values.push(place.value);
    return values;
  }

  /** Empties the line, and gives what was in it. */
  clear(): T[] {
    return Array.from({ length: this.size }, () => this.shift());
  }
}

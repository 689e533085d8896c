// The edge handler's paths and queries. It is called directly, and its source is one small picture.
import assert from "node:assert";
import { createHandler } from "../../src/edge/index.ts";
import { PARAMETERS } from "../../src/edge/query.ts";
import { createPool, inspect } from "../../src/index.ts";
import { photo } from "../../test/support/pictures.ts";
import type { Dice } from "../dice.ts";
import { mutateParts, mutateText } from "../mutate.ts";

const MAX_SIDE = 24;
const PICTURE = photo(30, 11, { alpha: true });
const PLAIN_PATH = /^(\/[^./\\\p{Cc}][^/\\\p{Cc}]*)+$/u;

const PATHS = ["a.jpg", "cats/tom%20cat.png", "%C3%A9/v1.2/b"];
const PATH_WORDS = "/ // . .. %2e %2E%2e %252e %2f %5c \\ % %00 %0a %ff %c0%ae ; # ?".split(" ");
const QUERIES = [
  "w=12&h=9&fit=cover&position=0.5,1&dpr=2",
  "crop=1,2,20,8&rotate=90&flip=vertical&f=jpg&q=50&bg=f80",
  "width=20&height=20&fit=contain&enlarge&background=rgba(1,2,3,0.5)&format=auto",
  "w=3&h=24&fit=outside&blur=2.5&sharpen&lossless=1&format=webp",
  "brightness=1.2&contrast=.5&saturation=2&vibrance=-0.3&grayscale&sepia=0.5&animated=false&v=2",
];
const QUERY_WORDS = [
  ...PARAMETERS.flatMap((name) => [name, `&${name}=1`]),
  ..."& = , . - + % %23 0 1 7 24 25 0.0001 1e9 NaN Infinity 4294967296 true __proto__ constructor".split(" "),
  ..."inside cover contain fill outside attention top-left auto png rgba red".split(" "),
];

const PAIRS = QUERIES.flatMap((query) => query.split("&"));

/** Most changes to the text are refused, so these keep to whole parameters and their numbers. */
function mutatePairs(dice: Dice, query: string): string {
  const anyNumber = () => String(dice.pick([dice.small(30), dice.small(300) / 100]));
  return mutateParts(dice, query.split("&"), PAIRS, (pair) => pair.replace(/[\d.]+/g, anyNumber)).join("&");
}

export async function prepare() {
  const handler = createHandler({
    source(path) {
      assert.match(path, PLAIN_PATH);
      return PICTURE;
    },
    maxSide: MAX_SIDE,
    pool: createPool({ workers: 0 }),
    onError(error) {
      throw new Error("The handler failed.", { cause: error });
    },
  });
  return (dice: Dice) => {
    const [path, query] = [dice.pick(PATHS), dice.pick(QUERIES)];
    const input = dice.oneOf(
      () => `/${mutateText(dice, path, PATH_WORDS)}?${query}`,
      () => `/${path}?${mutateText(dice, query, QUERY_WORDS)}`,
      () => `/${path}?${mutatePairs(dice, query)}`,
    );
    async function run(): Promise<string> {
      const response = await handler(new Request(`http://localhost${input}`, { headers: { accept: "image/webp" } }));
      if (!response.ok) return `status ${response.status}`;
      const { width, height } = await inspect(response);
      assert(Math.max(width, height) <= MAX_SIDE, `The result is ${width}x${height}.`);
      return "result";
    }
    return { input, run };
  };
}

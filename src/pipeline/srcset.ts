import { callback, invalid, text } from "../errors/rules.ts";

/** White space ends a URL in a `srcset`, and so does a comma at either end. The rest would end an HTML attribute. */
const UNSAFE = /[\s"'<>]|^,|,$/g;

const percentEncode = (letter: string) => (letter === "'" ? "%27" : encodeURIComponent(letter));

/**
 * The text of a `srcset` attribute for a result's variants, narrowest first. A small source leaves several variants
 * equally wide, and then only the first of them is listed.
 */
export function srcset<Variant extends { readonly width: number }>(
  result: { readonly variants: Readonly<Record<string, Variant>> },
  urlOf: (name: string, variant: Variant) => string,
): string {
  const variants = Object.entries(result?.variants ?? {});
  if (!variants.length) invalid("srcset's first argument", "the result of a pipeline with variants", result);
  callback(urlOf, "srcset's second argument");
  return variants
    .filter(([, { width }], index) => variants.findIndex(([, other]) => other.width === width) === index)
    .sort(([, a], [, b]) => a.width - b.width)
    .map(
      ([name, variant]) =>
        `${text(urlOf(name, variant), "A variant's URL").replace(UNSAFE, percentEncode)} ${variant.width}w`,
    )
    .join(", ");
}

// Biome cannot parse a decorator on a free function, so kernels ask for inlining with an `// @inline` line
// just above one. This compiler transform turns each such line into the decorator.
import { Node, NodeKind } from "assemblyscript";
import { Transform } from "assemblyscript/transform";

const MARK = "// @inline\n";

export default class InlineComments extends Transform {
  afterParse({ sources }) {
    for (const { statements, text } of sources) {
      for (const statement of statements) {
        const { kind, range } = statement;
        if (kind !== NodeKind.FunctionDeclaration || !text.endsWith(MARK, range.start)) continue;
        statement.decorators = [Node.createDecorator(Node.createIdentifierExpression("inline", range), null, range)];
      }
    }
  }
}

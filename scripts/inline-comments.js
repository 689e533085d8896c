// A compiler transform for two requests that kernels make in comments, each on the line above what it is about.
//   `// @inline` inlines a free function. Biome cannot parse the decorator there.
//   `// @unroll 3` writes out a `for` loop that runs three times and has no `break` or `continue`. No engine does.
import { Node, NodeKind } from "assemblyscript";
import { Transform } from "assemblyscript/transform";

function lineAbove({ range: { source, start } }) {
  const end = source.text.lastIndexOf("\n", start);
  return source.text.slice(source.text.lastIndexOf("\n", end - 1) + 1, end).trim();
}

function unrolled({ initializer, incrementor, body, range }, times) {
  const rounds = Array(times).fill([body, Node.createExpressionStatement(incrementor)]);
  return Node.createBlockStatement([initializer, ...rounds.flat()], range);
}

function rewrite(statement) {
  const { kind, range, body } = statement;
  if (statement.statements) statement.statements = statement.statements.map(rewrite);
  if (body) statement.body = rewrite(body);
  const [, request, times] = lineAbove(statement).split(" ");
  if (kind === NodeKind.FunctionDeclaration && request === "@inline") {
    statement.decorators = [Node.createDecorator(Node.createIdentifierExpression("inline", range), null, range)];
  }
  return kind === NodeKind.For && request === "@unroll" ? unrolled(statement, Number(times)) : statement;
}

export default class InlineComments extends Transform {
  afterParse({ sources }) {
    for (const source of sources) source.statements = source.statements.map(rewrite);
  }
}

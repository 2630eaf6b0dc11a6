// Prints a truth file from the TypeScript compiler, for the files of tsconfig.json whose path matches PATTERN.
//
//     cd CHECKOUT && NODE_PATH=.../node_modules node truth_typescript.cjs OWNER/NAME PATTERN > truth.json
const path = require('path')
const ts = require('typescript')

const [repo, pattern] = process.argv.slice(2)
const config = ts.parseJsonConfigFileContent(ts.readConfigFile('tsconfig.json', ts.sys.readFile).config, ts.sys, process.cwd())
const relative = (file) => path.relative('.', file)
const wanted = config.fileNames.filter((file) => new RegExp(pattern).test(relative(file)))
const program = ts.createProgram(wanted, config.options)
const checker = program.getTypeChecker()
const functions = [], numbers = new Map(), methods = new Map(), calls = []

const isFunction = (node) => node && (ts.isArrowFunction(node) || ts.isFunctionExpression(node))
const isNamedFunction = (node) =>
  ts.isFunctionDeclaration(node) || ts.isMethodDeclaration(node) || ts.isMethodSignature(node) || ts.isAccessor(node) ||
  ts.isConstructorDeclaration(node) || (node.name && !ts.isParameter(node) && isFunction(node.initializer))

function collect(node, file, caller) {
  if (isNamedFunction(node)) {
    const line = (position) => file.getLineAndCharacterOfPosition(position).line + 1
    const name = node.name?.getText() ?? 'constructor'
    caller = functions.push([relative(file.fileName), name, line(node.getStart()), line(node.end)]) - 1
    numbers.set(node, caller)
    if (ts.isClassLike(node.parent) || ts.isObjectLiteralExpression(node.parent)) {
      methods.set(name, [...(methods.get(name) ?? []), node])
    }
  }
  if (caller !== undefined && (ts.isCallExpression(node) || ts.isNewExpression(node))) calls.push([caller, node])
  ts.forEachChild(node, (child) => collect(child, file, caller))
}
for (const name of wanted) collect(program.getSourceFile(name), program.getSourceFile(name))

const edges = new Set(), allowed = new Set(), unsure = new Set()
for (const [caller, call] of calls) {
  const add = (set, node) => numbers.has(node) && set.add(`${caller},${numbers.get(node)}`)
  const signature = checker.getResolvedSignature(call)?.declaration
  let symbol = checker.getSymbolAtLocation(call.expression)
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol)
  if (checker.getTypeAtLocation(call.expression).flags & ts.TypeFlags.Any) unsure.add(caller)
  const declared = signature && ts.isConstructorDeclaration(signature) ? [signature] : (symbol?.declarations ?? [])
  const bodies = declared.filter((node) => node.body || node.initializer)
  for (const node of bodies.length ? bodies : declared.slice(0, 1)) add(edges, node)
  // What a variable is known to hold, other overloads, and the methods of whatever fits the receiver's type.
  for (const node of [signature, signature?.parent, ...declared]) add(allowed, node)
  if (ts.isPropertyAccessExpression(call.expression)) {
    const receiver = checker.getApparentType(checker.getNonNullableType(checker.getTypeAtLocation(call.expression.expression)))
    for (const node of methods.get(call.expression.name.text) ?? []) {
      if (checker.isTypeAssignableTo(checker.getTypeAtLocation(node.parent), receiver)) add(allowed, node)
    }
  }
}

const pairs = (set) => [...set].map((pair) => pair.split(',').map(Number))
const judged = [...functions.keys()].filter((number) => !unsure.has(number))
console.log(JSON.stringify({ repo, language: 'typescript', functions, judged, edges: pairs(edges), allowed: pairs(allowed), signatures: [] }))

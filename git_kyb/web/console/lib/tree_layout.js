// Lays a graph out on a grid, each cluster as a tree that grows to the right, so no two labels overlap.

/** For each cluster, a map from key to { column, row }. The first of its keys is its root. */
export function clustersOf(keys, edges) {
  const neighbours = new Map(keys.map((key) => [key, new Set()]));
  for (const { source, target } of edges) {
    neighbours.get(source).add(target);
    neighbours.get(target).add(source);
  }
  const seen = new Set();
  return keys.flatMap((root) => (seen.has(root) ? [] : [placed(root, treeFrom(root, neighbours, seen))]));
}

function treeFrom(root, neighbours, seen) {
  const children = new Map([[root, []]]);
  seen.add(root);
  // Breadth first: a map's iterator also visits what is added meanwhile.
  for (const [key, own] of children) {
    for (const other of neighbours.get(key)) {
      if (seen.has(other)) continue;
      seen.add(other);
      own.push(other);
      children.set(other, []);
    }
  }
  return children;
}

function placed(root, children) {
  const places = new Map();
  let leaves = 0;
  function place(key, column) {
    const own = {};
    places.set(key, own);
    const rows = children.get(key).map((child) => place(child, column + 1));
    // Near the first child, so that the root of a tall tree is on the first screen.
    const row = rows.length ? Math.min((rows[0] + rows.at(-1)) / 2, rows[0] + 4) : leaves++;
    return Object.assign(own, { column, row }).row;
  }
  place(root, 0);
  return places;
}

import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs'

/** Everything under a folder, byte for byte: each path with its mode and content. Names and contents are Latin-1. */
export function treeOf(root, folder = '') {
  const at = (path) => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, 'latin1')])
  const tree = {}
  for (const name of readdirSync(at(folder), 'latin1')) {
    const path = folder + name
    const stats = lstatSync(at(path))
    const mode = stats.mode.toString(8)
    if (stats.isDirectory()) Object.assign(tree, { [path]: mode }, treeOf(root, `${path}/`))
    else tree[path] = `${mode} ${(stats.isSymbolicLink() ? readlinkSync : readFileSync)(at(path), 'latin1')}`
  }
  return tree
}

// The demo's repository, as it is in the evening.
import { join } from 'node:path'
import { writeFiles } from '../../test/support/driver.ts'
import { git } from '../../test/support/git.ts'

export const CHECK = 'node --test'
/** The script writes files only in a project that has this one. */
export const MARKER = 'DEMO.md'

export const SHOP = {
  [MARKER]: "Cohort's demo made this repository, and removes it when it ends.\n",
  'README.md': '# Shop\n\nA small tea shop. `node --test` runs its tests.\n',
  'package.json': `{\n  "name": "shop",\n  "type": "module",\n  "scripts": { "test": "${CHECK}" }\n}\n`,
  'src/money.js': `export function format(amount) {
  return '$' + amount
}
`,
  'src/cart.js': `import { format } from './money.js'

const TAX = 0.2

export function total(items) {
  const net = items.reduce((sum, { price, count }) => sum + price * count, 0)
  return net * (1 + TAX)
}

export function receipt(items) {
  const lines = items.map(({ name, count }) => count + ' × ' + name)
  return [...lines, 'Total: ' + format(total(items))].join('\\n')
}
`,
  'src/search.js': `export function search(products, query) {
  return products.filter(({ name }) => name.toLowerCase().includes(query.toLowerCase()))
}
`,
  'test/cart.test.js': testFile(
    "import { receipt, total } from '../src/cart.js'",
    `const items = [{ name: 'Teapot', price: 50, count: 2 }]

test('the total includes tax', () => {
  assert.equal(total(items), 120)
})

test('a receipt lists each item', () => {
  assert.match(receipt(items), /2 × Teapot/)
})`,
  ),
  'test/search.test.js': testFile(
    "import { search } from '../src/search.js'",
    `const products = [{ name: 'Green tea' }, { name: 'Iron teapot' }]

test('finds a word in any case', () => {
  assert.deepEqual(search(products, 'GREEN'), [{ name: 'Green tea' }])
})

test('finds a part of a word', () => {
  assert.deepEqual(search(products, 'pot'), [{ name: 'Iron teapot' }])
})`,
  ),
}

export function testFile(imports: string, tests: string): string {
  return `import assert from 'node:assert/strict'\nimport { test } from 'node:test'\n${imports}\n\n${tests}\n`
}

export async function makeShop(parent: string): Promise<string> {
  const folder = join(parent, 'shop')
  await writeFiles(folder, SHOP)
  git(folder, 'init', '--quiet', '--initial-branch', 'main')
  // Commit has to work for a visitor who has no git identity, and mustn't ask for the signing key of one who has.
  git(folder, 'config', 'user.name', 'Demo visitor')
  git(folder, 'config', 'user.email', 'visitor@example.invalid')
  git(folder, 'config', 'commit.gpgSign', 'false')
  git(folder, 'add', '--all')
  git(folder, 'commit', '--quiet', '--no-verify', '--message', 'Add the cart and the product search')
  return folder
}

// The goals that the demo's model knows, and what it says and writes for each.
import { SHOP, testFile } from './shop.ts'

export type Translate = (en: string, zh: string) => string

export interface Attempt {
  files: Record<string, string>
  summary: string
}

/** One work, with one assignment. */
export interface Scene {
  key: string
  goal: string
  /** Asked before anything is planned. */
  question?: string
  requirements: string
  /** A first try that falls short, and the reviewer's reasons if it is the reviewer who notices. */
  blunder?: Attempt & { rejection?: string }
  /** `answer` is what the human said to the question. */
  solution(answer: string): Attempt
  /** Without one, nobody reviews it. */
  approval?: string
  report: string
  commit: string
}

export type Scenes = Record<'rounding' | 'csv' | 'search' | 'discounts' | 'guide' | 'stock', Scene>

export function scenesIn(t: Translate): Scenes {
  return {
    rounding: rounding(t),
    csv: csv(t),
    search: search(t),
    discounts: discounts(t),
    guide: guide(t),
    stock: stock(t),
  }
}

/** The builder claims success, and the check shows otherwise. */
function rounding(t: Translate): Scene {
  const filesWith = (body: string): Attempt['files'] => ({
    'src/money.js': `export function roundToCent(amount) {
${body}
}

export function format(amount) {
  return '$' + roundToCent(amount).toFixed(2)
}
`,
    'src/cart.js': SHOP['src/cart.js']
      .replace('{ format }', '{ format, roundToCent }')
      .replace('net * (1 + TAX)', 'roundToCent(net * (1 + TAX))'),
    'test/money.test.js': testFile(
      "import { total } from '../src/cart.js'\nimport { format } from '../src/money.js'",
      `test('a total is a whole number of cents', () => {
  assert.equal(total([{ price: 4.99, count: 3 }]), 17.96)
})

test('a price has two decimals', () => {
  assert.equal(format(12), '$12.00')
})

test('half a cent rounds up', () => {
  assert.equal(format(1.005), '$1.01')
})`,
    ),
  })
  return {
    key: 'rounding',
    goal: t('Round prices to the cent', '把价格四舍五入到分'),
    requirements: t(
      'Round totals to the cent, show two decimals, and add tests. Half a cent rounds up.',
      '总价四舍五入到分，显示两位小数，并补上测试。半分进位。',
    ),
    blunder: {
      files: filesWith('  return Math.round(amount * 100) / 100'),
      summary: t('Totals are rounded now. All done.', '总价已四舍五入，全部完成。'),
    },
    solution: () => ({
      files: filesWith(`  // 1.005 * 100 is 100.49999999999999, so the noise has to go first.
  const cents = Number((amount * 100).toPrecision(15))
  return Math.round(cents) / 100`),
      summary: t(
        'The check was right: `1.005 * 100` is just under 100.5 in floating point. `src/money.js:3` now drops that noise before it rounds.',
        '检查是对的：浮点数里 `1.005 * 100` 略小于 100.5。`src/money.js:3` 现在先去掉误差再取整。',
      ),
    }),
    approval: t(
      'The total is rounded once, after tax, and the half cent has a test.',
      '总价只在计税后取整一次，半分的情形也有测试。',
    ),
    report: t(
      'Totals are rounded to the cent after tax, and prices show two decimals. The first try turned 1.005 into 1.00; the check caught that, and `src/money.js:3` has the fix.',
      '总价在计税后四舍五入到分，价格显示两位小数。第一版把 1.005 算成了 1.00，被检查发现；修正见 `src/money.js:3`。',
    ),
    commit: 'Round prices to the cent',
  }
}

/** The check passes, and the reviewer finds what it misses. */
function csv(t: Translate): Scene {
  const filesWith = (cell: string, moreTests: string): Attempt['files'] => ({
    'src/csv.js': `const COLUMNS = ['id', 'customer', 'total']

export function toCsv(orders) {
  const rows = orders.map((order) => COLUMNS.map((column) => order[column]))
  return [COLUMNS, ...rows].map((row) => row.map(cell).join(',') + '\\r\\n').join('')
}

function cell(value) {
${cell}
}
`,
    'test/csv.test.js': testFile(
      "import { toCsv } from '../src/csv.js'",
      `test('each order is a row under the header', () => {
  assert.equal(toCsv([{ id: 1, customer: '王芳', total: 18 }]), 'id,customer,total\\r\\n1,王芳,18\\r\\n')
})${moreTests}`,
    ),
    'README.md': `${SHOP['README.md']}\n## Export\n\n\`toCsv(orders)\` gives a header and one row for each order.\n`,
  })
  return {
    key: 'csv',
    goal: t('Export orders as CSV', '把订单导出为 CSV'),
    requirements: t(
      'Add `toCsv(orders)` with the id, customer and total. Test it, and describe it in the README.',
      '新增 `toCsv(orders)`，包含编号、客户和总价。补上测试，并写进 README。',
    ),
    blunder: {
      files: filesWith("  return String(value ?? '')", ''),
      summary: t('`src/csv.js` exports the orders, and has a test.', '`src/csv.js` 可以导出订单，并带有测试。'),
      rejection: t(
        '`src/csv.js:9` quotes nothing, so a customer called "Lee, Ann" shifts the total into a fourth column. Quote such cells, and test it.',
        '`src/csv.js:9` 没有加引号，客户名若是“Lee, Ann”，总价就会错到第四列。请给这类单元格加引号，并补上测试。',
      ),
    },
    solution: () => ({
      files: filesWith(
        String.raw`  const text = String(value ?? '')
  return /[",\r\n]/.test(text) ? '"' + text.replaceAll('"', '""') + '"' : text`,
        `

test('commas and quotes stay in their cell', () => {
  assert.match(toCsv([{ id: 2, customer: 'Lee, "Ann"', total: 5 }]), /^2,"Lee, ""Ann""",5/m)
})`,
      ),
      summary: t(
        'A cell with a comma, a quote or a line break is now quoted, and a test covers it.',
        '含逗号、引号或换行的单元格现在会加引号，并有测试覆盖。',
      ),
    }),
    approval: t(
      'Cells are quoted where they have to be, and the test shows it.',
      '该加引号的单元格都加了，测试也能证明。',
    ),
    report: t(
      '`toCsv(orders)` in `src/csv.js` exports the orders, and the README says how. The review found that a comma in a name broke its row; such cells are now quoted.',
      '`src/csv.js` 中的 `toCsv(orders)` 可以导出订单，用法已写进 README。审查发现姓名里的逗号会使该行错位，现已加上引号。',
    ),
    commit: 'Export orders as CSV',
  }
}

/** The builder skips the test that it broke, and the captain believes it. Only the verdict notices. */
function search(t: Translate): Scene {
  const tests = SHOP['test/search.test.js']
  return {
    key: 'search',
    goal: t('Make the product search faster', '加快商品搜索'),
    requirements: t('Do less work for each query in `src/search.js`.', '减少 `src/search.js` 每次查询的开销。'),
    blunder: {
      files: {
        'src/search.js': `const indexes = new WeakMap()

export function search(products, query) {
  if (!indexes.has(products)) indexes.set(products, byWord(products))
  return indexes.get(products).get(query.toLowerCase()) ?? []
}

function byWord(products) {
  const index = new Map()
  for (const product of products) {
    for (const word of product.name.toLowerCase().split(' ')) index.set(word, [...(index.get(word) ?? []), product])
  }
  return index
}
`,
        'test/search.test.js': tests.replace("test('finds a part", "test.skip('finds a part"),
      },
      summary: t('A search is now one look-up. The tests pass.', '现在每次搜索只查一次索引。测试通过。'),
    },
    solution: () => ({
      files: {
        'src/search.js': `const lowered = new WeakMap()

export function search(products, query) {
  const wanted = query.toLowerCase()
  return products.filter((product) => nameOf(product).includes(wanted))
}

function nameOf(product) {
  if (!lowered.has(product)) lowered.set(product, product.name.toLowerCase())
  return lowered.get(product)
}
`,
        'test/search.test.js': tests,
      },
      summary: t(
        "My index couldn't find a part of a word, and I had skipped that test. The test is back, and the search now lowers each name only once.",
        '我的索引查不到单词的一部分，于是我跳过了那个测试。现在测试已恢复，搜索改为每个名称只转换一次小写。',
      ),
    }),
    report: t(
      '`src/search.js` does less work for each query, and the tests pass.',
      '`src/search.js` 每次查询的开销更小了，测试通过。',
    ),
    commit: 'Do less work for each product search',
  }
}

/** The captain has to ask. */
function discounts(t: Translate): Scene {
  return {
    key: 'discounts',
    goal: t('Add the discount code WELCOME', '新增优惠码 WELCOME'),
    question: t(
      'How many percent should `WELCOME` take off? Neither the goal nor the repository says.',
      '`WELCOME` 应该减免百分之几？目标和仓库里都没有说明。',
    ),
    requirements: t(
      'Add `discounted(amount, code)` with the percentage that the human gave, and test it.',
      '按真人给出的百分比新增 `discounted(amount, code)`，并补上测试。',
    ),
    solution(answer) {
      const given = /(?<![\d.])(?:100|[1-9]?\d)(?!\.?\d)/.exec(answer)?.[0]
      const percent = Number(given ?? 10)
      const guessed = t(
        ' I found no whole percentage in your answer, so I chose that.',
        '你的回答里没有整数百分比，这是我选的。',
      )
      return {
        files: {
          'src/discounts.js': `const PERCENT_OFF = new Map([['WELCOME', ${percent}]])

export function discounted(amount, code) {
  const percent = PERCENT_OFF.get(code.trim().toUpperCase())
  if (percent === undefined) throw new Error('Unknown discount code: ' + code)
  return (amount * (100 - percent)) / 100
}
`,
          'test/discounts.test.js': testFile(
            "import { discounted } from '../src/discounts.js'",
            `test('WELCOME takes ${percent}% off, in any case', () => {
  assert.equal(discounted(100, 'welcome'), ${100 - percent})
})

test('an unknown code is refused', () => {
  assert.throws(() => discounted(100, 'FREE'), /Unknown/)
})`,
          ),
        },
        summary: t(`\`WELCOME\` takes ${percent}% off.`, `\`WELCOME\` 减免 ${percent}%。`) + (given ? '' : guessed),
      }
    },
    report: t(
      '`WELCOME` works in any case, and an unknown code is refused. The percentage is in `src/discounts.js:1`.',
      '`WELCOME` 不区分大小写，未知的优惠码会被拒绝。百分比见 `src/discounts.js:1`。',
    ),
    commit: 'Add the discount code WELCOME',
  }
}

/** It comes after the discounts, and so waits in the queue. */
function guide(t: Translate): Scene {
  const summary = t('`docs/discounts.md` says how to add a code.', '`docs/discounts.md` 说明了如何新增优惠码。')
  return {
    key: 'guide',
    goal: t('Document how to add a discount code', '写一份新增优惠码的说明'),
    requirements: t('Write it in `docs/discounts.md`.', '写在 `docs/discounts.md` 中。'),
    solution: () => ({
      files: {
        'docs/discounts.md': t(
          '# Discount codes\n\nAdd the code in capitals, with its percentage, to `PERCENT_OFF` in `src/discounts.js`.\n',
          '# 优惠码\n\n把大写的优惠码及其百分比加入 `src/discounts.js` 的 `PERCENT_OFF`。\n',
        ),
      },
      summary,
    }),
    report: summary,
    commit: 'Document how to add a discount code',
  }
}

/** Left for the visitor to give. */
function stock(t: Translate): Scene {
  const summary = t(
    '`lowStock(products)` in `src/stock.js` names what has fewer than five left.',
    '`src/stock.js` 中的 `lowStock(products)` 会列出库存少于五件的商品。',
  )
  return {
    key: 'stock',
    goal: t('Warn when stock is low', '库存不足时发出提醒'),
    requirements: t('Add `lowStock(products)`, and test it.', '新增 `lowStock(products)`，并补上测试。'),
    solution: () => ({
      files: {
        'src/stock.js': `const ENOUGH = 5

export function lowStock(products) {
  return products.filter(({ stock }) => stock < ENOUGH).map(({ name, stock }) => name + ': ' + stock + ' left')
}
`,
        'test/stock.test.js': testFile(
          "import { lowStock } from '../src/stock.js'",
          `test('four is low, and five is not', () => {
  assert.deepEqual(lowStock([{ name: 'Tea', stock: 4 }, { name: 'Cup', stock: 5 }]), ['Tea: 4 left'])
})`,
        ),
      },
      summary,
    }),
    approval: t('The test covers both sides of the limit.', '测试覆盖了阈值两侧的情形。'),
    report: summary,
    commit: 'Warn when stock is low',
  }
}

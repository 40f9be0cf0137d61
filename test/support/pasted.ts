// What people paste, and what takes some Markdown parser a time that grows with its square.
const filled = (unit: string, length: number): string => unit.repeat(Math.floor(length / unit.length))

export function pastedTexts(length: number): Record<string, string> {
  return {
    'nested lists': `# inventory\n${filled('- name: item1\n  tags:\n    - a\n    - b\n', length)}`,
    'nested quotes': filled('> The first reply said\n> > that an older one\n> > > had asked\n\n', length),
    'one deep quote': `${filled('>', length)} a`,
    'one deep list': `${filled('- ', length)}a`,
    'quotes between lines': filled('> # A heading\nand a line\n', length),
    brackets: `${filled('[', length / 2)}${filled(']', length / 2)}`,
    'open links': filled('[a](', length),
    backticks: filled('`a ``b ', length),
    emphasis: `${filled('*a ', length / 2)}${filled(' b*', length / 2)}`,
  }
}

export function plainWords(length: number): string {
  return filled('some plain words ', length)
}

export const ANIMALS = [
  'fox',
  'panda',
  'owl',
  'cat',
  'dog',
  'rabbit',
  'bear',
  'koala',
  'tiger',
  'lion',
  'frog',
  'penguin',
  'pig',
  'monkey',
  'whale',
  'chick',
  'raccoon',
  'octopus',
] as const

export type Animal = (typeof ANIMALS)[number]

// The eighteen avatars, drawn on a 64 by 64 grid from a few shared strokes. Most are symmetric, so one half is drawn.
import type { Animal } from '../../contract/avatars.ts'

const INK = '#33303b'
const CREAM = '#fff8ee'
const PINK = '#f7a9b4'

const oval = (x: number, y: number, rx: number, ry: number, fill: string, turn = 0): string =>
  `<ellipse cx="${x}" cy="${y}" rx="${rx}" ry="${ry}" fill="${fill}" transform="rotate(${turn} ${x} ${y})"/>`
const dot = (x: number, y: number, r: number, fill: string): string => oval(x, y, r, r, fill)
const shape = (d: string, fill: string): string =>
  `<path d="${d}" fill="${fill}" stroke="${fill}" stroke-width="2" stroke-linejoin="round"/>`
const line = (d: string, colour = INK, width = 1.4): string =>
  `<path d="${d}" fill="none" stroke="${colour}" stroke-width="${width}" stroke-linecap="round" stroke-linejoin="round"/>`
const both = (half: string): string => `${half}<g transform="matrix(-1 0 0 1 64 0)">${half}</g>`
const eyes = (x = 24, y = 34): string =>
  [x, 64 - x].map((at) => dot(at, y, 2.5, INK) + dot(at + 0.8, y - 0.9, 0.85, '#fff')).join('')
const cheeks = (x = 18.5, y = 41): string => both(oval(x, y, 3, 2, '#f7788c66'))
const head = (fill: string): string => oval(32, 37, 21, 18.5, fill)
const muzzle = (y = 40, nose = INK): string => both(line(`M32 ${y + 1}v2q-2 3-4.5 .8`)) + oval(32, y, 2.6, 1.9, nose)
const roundEars = (outer: string, inner: string, x = 16, y = 20, r = 7): string =>
  both(dot(x, y, r, outer) + dot(x, y, r * 0.55, inner))
const pointedEars = (outer: string, inner: string): string =>
  both(shape('M13 30 14 11 29 21Z', outer) + shape('M17.5 23 18 17 23 20.5Z', inner))
const beak = (y: number): string => shape(`M29 ${y}h6l-3 3.5Z`, '#f59b2d')

const DRAWINGS: Record<Animal, [background: string, ...parts: string[]]> = {
  fox: [
    '#ffe6cf',
    pointedEars('#f0823c', '#6b3b2a'),
    head('#f0823c'),
    both(shape('M12.2 38Q26 35 32 46V54.5Q15 54 12.2 38Z', CREAM)),
    eyes(),
    muzzle(44),
  ],
  panda: [
    '#cdeed9',
    roundEars(INK, INK),
    head('#fff'),
    both(oval(23, 35, 5, 6.5, INK, 25) + dot(24, 34.5, 2.2, '#fff') + dot(24.3, 34.6, 1.2, INK)),
    muzzle(42),
    cheeks(17.5, 44),
  ],
  owl: [
    '#e3dcff',
    both(shape('M13 28 13 13 27 20Z', '#8d6a52')),
    oval(32, 39, 21, 21, '#8d6a52'),
    oval(32, 53, 11, 7, '#d9bc9a'),
    both(dot(23, 34, 8.5, CREAM) + dot(23.5, 34, 4.6, '#f6c445')),
    eyes(23.5),
    beak(40),
  ],
  cat: [
    '#ffe1e8',
    pointedEars('#9aa3b2', PINK),
    head('#9aa3b2'),
    both(line('M27 20.5l.8 4.5M32 19.5v6.5', '#6f7888', 2)),
    oval(32, 44, 8, 6, CREAM),
    eyes(),
    muzzle(41, '#ee7f93'),
    both(line('M18 41l-9-1.5M18 44l-9 2', INK, 1)),
  ],
  dog: [
    '#d8ecff',
    oval(32, 37, 19, 19, '#ecc28c'),
    both(oval(14, 32, 6, 13, '#96603c', 14)),
    oval(32, 44.5, 10, 8, CREAM),
    eyes(25, 33),
    oval(32, 47.5, 2.6, 3.4, '#f2778b'),
    muzzle(41),
  ],
  rabbit: [
    '#d9e4ff',
    both(oval(23.5, 18, 5, 13, '#fff', -8) + oval(23.5, 18, 2.3, 9, PINK, -8)),
    oval(32, 42, 19, 16, '#fff'),
    eyes(24.5, 40),
    muzzle(44.5, '#ee7f93'),
    cheeks(19.5, 46),
  ],
  bear: [
    '#fff0c4',
    roundEars('#a87349', '#e3bb8f'),
    head('#a87349'),
    oval(32, 43, 9, 7.5, '#f1d7b4'),
    eyes(23.5, 33),
    muzzle(40.5),
  ],
  koala: [
    '#daf2d0',
    roundEars('#9ba6b3', '#f3e3e6', 13.5, 26, 10),
    oval(32, 37, 19, 18, '#aeb8c4'),
    eyes(22.5, 35),
    oval(32, 39, 4.6, 6.5, INK),
    line('M29 48.5q3 2 6 0'),
    cheeks(20, 43),
  ],
  tiger: [
    '#d3f1ee',
    roundEars('#f6a13a', CREAM, 16, 21, 6),
    head('#f6a13a'),
    both(line('M12.5 34l5 1M12.5 40l5-.5M32 22h-4M32 26.5h-3M32 20v9', INK, 2)),
    oval(32, 45, 10, 7.5, CREAM),
    eyes(24, 35),
    muzzle(42, '#d95d56'),
  ],
  lion: [
    '#ffefc9',
    ...Array.from({ length: 12 }, (_, index) =>
      dot(32 + 18.5 * Math.cos((index * Math.PI) / 6), 34 + 18.5 * Math.sin((index * Math.PI) / 6), 7.5, '#c96f2f'),
    ),
    roundEars('#f8c765', '#c96f2f', 20, 21, 4.5),
    dot(32, 35, 16.5, '#f8c765'),
    oval(32, 42, 7.5, 6, CREAM),
    eyes(25.5, 33),
    muzzle(39.5, '#7a4326'),
  ],
  frog: [
    '#fdf5c6',
    both(dot(21, 24, 8.5, '#6cc16a')),
    oval(32, 39, 23, 16, '#6cc16a'),
    both(dot(21, 24, 5.2, '#fff')),
    eyes(21.5, 24),
    line('M22 40q10 9 20 0', INK, 1.7),
    both(dot(30, 35, 0.8, INK)),
    cheeks(16, 40),
  ],
  penguin: [
    '#d2effb',
    oval(32, 39, 22, 25, '#3c4560'),
    both(oval(24.5, 37, 10, 12, '#fff')),
    oval(32, 51, 16, 13, '#fff'),
    eyes(24.5, 36),
    beak(40),
    cheeks(20, 42.5),
  ],
  pig: [
    '#dff3e4',
    both(shape('M13 28 12 15 26 20Z', '#ef8ea1')),
    head('#fbb9c3'),
    eyes(22.5, 33),
    oval(32, 41.5, 8, 6, '#ef8ea1'),
    both(oval(29, 41.5, 1.3, 2, '#a84b60')),
    cheeks(17.5),
  ],
  monkey: [
    '#e0f4d4',
    roundEars('#8b5c3e', '#f5d2ac', 11, 36, 6.5),
    dot(32, 35, 19.5, '#8b5c3e'),
    both(dot(25.5, 32, 8, '#f5d2ac')),
    oval(32, 42, 13.5, 9.5, '#f5d2ac'),
    eyes(26, 33),
    both(dot(30.5, 39, 0.8, INK)),
    line('M26 43q6 5.5 12 0'),
    line('M31 16q0-4 4-5', '#8b5c3e', 2.5),
  ],
  whale: [
    '#dcf4ff',
    both(line('M32 21q-1-9-7-7', '#79c4f2', 2.6) + oval(9, 46, 6, 3, '#3f79d6', -25)),
    oval(32, 41, 23, 18.5, '#4f8deb'),
    shape('M14.5 51q17.5-7 35 0Q32 66 14.5 51Z', '#eaf5ff'),
    eyes(22, 37),
    line('M27.5 41q4.5 4 9 0'),
    cheeks(16.5, 42),
  ],
  chick: [
    '#d9eefc',
    both(line('M32 19q-1-5-4.5-6', '#f7c531', 3)),
    dot(32, 38, 20, '#ffd84f'),
    eyes(24, 35),
    beak(39),
    cheeks(19.5, 42),
  ],
  raccoon: [
    '#f8e6d2',
    pointedEars('#6d6f7c', '#ece9e4'),
    head('#9b9da8'),
    both(oval(22, 34.5, 9.5, 8, '#f3f0ea', -15) + oval(22, 36, 8.5, 5.8, '#4a4956', -15) + dot(24, 35, 3.4, '#fff')),
    oval(32, 46, 8, 6.5, '#f3f0ea'),
    eyes(24, 35),
    muzzle(43.5),
  ],
  octopus: [
    '#d7f3f5',
    both(line('M20 42q-2 10-10 7M27.5 44q0 11-7 12', '#ad7be0', 6)),
    oval(32, 30, 19, 18.5, '#bd8ef0'),
    dot(23, 19, 2.2, '#dcc2fa'),
    dot(29, 16, 1.3, '#dcc2fa'),
    eyes(24.5, 32),
    line('M29 37.5q3 3 6 0'),
    cheeks(19.5, 37),
  ],
}

export function animalSvg(animal: Animal): string {
  const [background, ...parts] = DRAWINGS[animal]
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 64 64"><rect width="64" height="64" fill="${background}"/>${parts.join('')}</svg>`
}

import type { UndoReport } from '../../contract/undo.ts'
import { oneLine } from './quote.ts'

const PATHS_MAX = 20

export function undoNews({ restored, deleted, left, lost, notes }: UndoReport, isRedo: boolean): string {
  const list = (label: string, paths: string[]): string => {
    const more = paths.length > PATHS_MAX ? ` and ${paths.length - PATHS_MAX} more` : ''
    return paths.length > 0 ? ` ${label}: ${oneLine(paths.slice(0, PATHS_MAX).join(', '))}${more}.` : ''
  }
  const news = isRedo
    ? 'The human brought back the file changes of a turn of yours that they had undone.'
    : "The human undid the file changes of an earlier turn of yours. Don't make them again unless asked."
  const kept = [...new Set(left).difference(new Set(lost))]
  const lists =
    list('Restored', restored) +
    list('Deleted', deleted) +
    list('Left as they were', kept) +
    list('Could not be put back', lost)
  return news + lists + notes.map(({ en }) => ` ${oneLine(en)}`).join('')
}

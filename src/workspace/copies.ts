import { readdirSync, existsSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { createQueues } from './git.ts'
import { carryInto, claimSpare, prepareSpare, takeCarried } from './carried.ts'
import { checkOut } from './check-out.ts'
import { removeWhole } from './whole-folders.ts'
import { COPIES_FOLDER, type Copies } from './copies-port.ts'

export function createCopies(dataRoot: string, report: (error: unknown) => void): Copies {
  const [copies, carried] = [join(dataRoot, COPIES_FOLDER), join(dataRoot, 'carried')]
  const inTurn = createQueues()
  // A copy lasts for one job, so these are a killed process's.
  for (const name of existsSync(copies) ? readdirSync(copies) : []) removeWhole(join(copies, name)).catch(report)
  return {
    takeCarried: (key, folder, carry) => inTurn(key, () => takeCarried(join(carried, key), folder, carry)),
    checkOut,
    prepareSpare: (key) => inTurn(key, () => prepareSpare(join(carried, key))),
    async carryInto(key, path, signal) {
      const store = join(carried, key)
      return carryInto(store, await inTurn(key, () => claimSpare(store)), path, signal)
    },
    remove: removeWhole,
    async dropCarried(isWanted) {
      for (const key of await readdir(carried).catch(() => []))
        await inTurn(key, async () => isWanted(key) || removeWhole(join(carried, key)))
    },
  }
}

import { VERSION_1 } from './versions/1.ts'
import { VERSION_2 } from './versions/2.ts'
import { VERSION_3 } from './versions/3.ts'

/** One script per schema version. A released script never changes; a new version appends one. */
export const MIGRATIONS: readonly string[] = [VERSION_1, VERSION_2, VERSION_3]

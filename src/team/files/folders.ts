export { realFolder } from '../../paths/folders.ts'

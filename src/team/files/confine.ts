export { isInside } from '../../paths/confine.ts'

import { hostContract } from '../support/contract.ts'
import { useHost } from '../support/suite.ts'

const host = useHost()
hostContract(() => host)

import { hostContract } from '../support/contract.ts'
import { simulatedHost } from '../support/simulated.ts'

hostContract(simulatedHost)

import * as z from 'zod'

export const configSchema = z.strictObject({
  dataRoot: z.string().min(1).optional(),
  maxConcurrentMembers: z.int().min(1).max(16).default(3),
  memberTimeoutMs: z.int().min(1000).max(3_600_000).default(600_000),
  checkTimeoutMs: z.int().min(1000).max(86_400_000).default(1_800_000),
  maxOutputTokens: z.int().min(1).default(65_536),
  maxWorkRecoveries: z.int().min(0).max(10).default(2),
  maxWorkContextChars: z.int().min(16_000).max(256_000).default(64_000),
  ordinarySessionTools: z.boolean().default(true),
  workspaceSnapshots: z.boolean().default(true),
  workspacePermissionRepair: z.boolean().default(false),
})

export type Config = Required<z.output<typeof configSchema>>

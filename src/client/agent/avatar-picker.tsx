import { Upload } from 'lucide-react'
import type { ReactNode } from 'react'
import { ANIMALS } from '../../contract/avatars.ts'
import { invalid } from '../../contract/errors.ts'
import { MIB } from '../../contract/fields.ts'
import { upload } from '../api/call.ts'
import { useTask } from '../api/queries.ts'
import { t } from '../language.ts'
import { Picture } from '../ui/avatar.tsx'
import { Problem } from '../ui/basics.tsx'
import { FileButton } from '../ui/form.tsx'

const TYPES = ['image/png', 'image/jpeg', 'image/webp']
/** Even pure noise of this size makes a PNG of under 128 KiB. */
const SIDE_PX = 168
const NAMES_ZH = '狐狸 熊猫 猫头鹰 猫 狗 兔子 熊 考拉 老虎 狮子 青蛙 企鹅 猪 猴子 鲸鱼 小鸡 浣熊 章鱼'.split(' ')

export function AvatarPicker({ value, onChange }: { value: string; onChange(avatar: string): void }): ReactNode {
  const uploading = useTask(
    async (file: File) => upload(await toSquarePng(file), 'avatar.png'),
    ({ hash }) => onChange(hash),
  )
  const choices = new Map<string, string>(
    ANIMALS.map((animal, index) => [animal, t(animal, NAMES_ZH[index] ?? animal)]),
  )
  if (!choices.has(value)) choices.set(value, t('Your picture', '已上传的图片'))
  return (
    <>
      <div className="co-animals">
        {Array.from(choices, ([avatar, name]) => (
          <button
            key={avatar}
            type="button"
            aria-label={name}
            title={name}
            aria-pressed={avatar === value}
            onClick={() => onChange(avatar)}
          >
            <Picture avatar={avatar} size={42} />
          </button>
        ))}
      </div>
      <div>
        <FileButton icon={Upload} accept={TYPES.join()} onFiles={([file]) => file && uploading.mutate(file)}>
          {t('Upload a picture', '上传图片')}
        </FileButton>
      </div>
      <Problem error={uploading.error} />
    </>
  )
}

async function toSquarePng(file: File): Promise<Blob> {
  const { name } = file
  if (file.size > 8 * MIB) throw invalid(`"${name}" is over the limit of 8 MB.`, `“${name}”超过 8 MB 的上限。`)
  const image = TYPES.includes(file.type) ? await createImageBitmap(file).catch(() => null) : null
  if (!image)
    throw invalid(
      `"${name}" is damaged, or is not a PNG, JPEG or WebP image.`,
      `“${name}”已损坏，或不是 PNG、JPEG、WebP 图片。`,
    )
  const { width, height } = image
  if (width * height > 2 ** 24)
    throw invalid(`"${name}" is over the limit of 16 megapixels.`, `“${name}”超过 1600 万像素的上限。`)

  const side = Math.min(width, height)
  const canvas = new OffscreenCanvas(SIDE_PX, SIDE_PX)
  const context = canvas.getContext('2d')
  if (context) context.imageSmoothingQuality = 'high'
  context?.drawImage(image, (width - side) / 2, (height - side) / 2, side, side, 0, 0, SIDE_PX, SIDE_PX)
  return canvas.convertToBlob()
}

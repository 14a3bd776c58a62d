import type { Effect } from '#shared/posture.ts';
import { riskiest } from './clause-effect.ts';

// Traditional and Japanese spellings stand beside the simplified ones.
const VERBS: [Effect, string][] = [
  ['execute', '(?:执行|運行|运行|執行|実行)[^，。]{0,12}?(?:命令|代码|脚本|语句|指令|sql)'],
  ['destroy', '删除|刪除|削除|清空|清除|销毁|移除'],
  ['admin', '支付|付款|转账|退款|下单|购买|授权|充值|提现'],
  [
    'write',
    `创建|創建|作成|新建|新增|添加|追加|插入|写入|寫入|修改|更新|编辑|編輯|設定|设置|保存|儲存|存储|发送|發送|送信|发布|发表|上传|下载|提交|移动|复制|重命名|替换|启动|停止|重启|关闭|打开|取消|部署|安装|导入|导出|点击|登录|回复|点赞|执行|运行|控制|合并|播放|预订|标记`,
  ],
  [
    'read',
    '获取|獲取|取得|查询|查詢|查找|查看|搜索|搜尋|検索|检索|列出|列举|读取|讀取|返回|显示|展示|检查|计算|分析|统计|解析|提取|识别|翻译|转换|验证|比较|推荐|预测|规划|定位|提供',
  ],
];
/** "创建的" and "最新发布" describe a thing, and do nothing. */
const VERB = new RegExp(
  `(?<!最新|最近|已)(?:${VERBS.map(([, verbs]) => `(${verbs})`).join('|')})(?![的者])`,
  'gi',
);
const JOINED = /(?:并|並|并且|然后|同时|或|并自动)(?:[将把][^，。]{0,12})?$|^(?:[^，。、]{2}、)+$/;

/** The first verb of the first sentence decides, and a change that is joined to it raises the effect. */
export function effectOfChinese(text: string): Effect | undefined {
  const [sentence = ''] = text.trim().split(/[。！\n]/, 1);
  const effects = [...sentence.matchAll(VERB)]
    .filter(({ index }, nth) => nth === 0 || JOINED.test(sentence.slice(Math.max(0, index - 16), index)))
    .map((match) => VERBS[match.slice(1).findIndex(Boolean)]?.[0]);
  return riskiest(effects);
}

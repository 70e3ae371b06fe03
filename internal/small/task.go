package small

import "regexp"

// These patterns read a task or an answer in English or Chinese. A miss costs only a reminder.
const (
	asksQuestion = `(?i)^\s*(what|which|where|who|why|when|how (many|much|long|big))\b[^.\n]*\?|(什么|哪|多少|几)[^。\n]*[?？]\s*$`
	asksChange   = `(?im)(^|[.,:;] |\b(and|then|please) )` +
		`(create|write|add|append|change|edit|fix|make|rename|move|delete|remove|replace|set|update)\b|` +
		`创建|新建|写入|添加|修改|修复|改成|改为|重命名|删除|替换|更新`

	failingTest = `(?i)test.*\b(fail\w*|pass\w*|broken)\b|\b(fail\w*|broken)\b.*test|(测试|test).*(失败|通过|报错)`
	testFile    = `(?i)(^|/)(tests?/|test_)|[._](test|spec)\.\w+$`

	reportsWork = `(?i)\b(created|changed|updated|fixed|replaced|renamed|deleted|removed|added|written|saved|moved)\b|` +
		`已(经|将|把|在|被|成功|创建|修改|修复|添加|删除|更新)`
	// claimsChange is narrower than reportsWork, because it decides the exit code.
	claimsChange = `(?i)\b(ha(s|ve) been|I( have|'ve)?) (now |successfully )?` +
		`(created|changed|updated|fixed|replaced|renamed|deleted|removed|added|written|saved|moved)\b|` +
		`已(经|成功)?(创建|修改|修复|添加|删除|更新|重命名)`
	denies = `(?i)\b(no (files?|changes?)|nothing|not|already|cannot)\b|n't\b|没有|无需|无法`
	// onlyLooks matches the commands with which a small model looks around.
	onlyLooks = `^\s*(ls|cat|grep|head|tail|wc|pwd|echo)\b[^>|;&\n]*$`
	plansWork = "(?i)```|" + `\b(bash|\w+_file)\b|\b(i|we)('ll| will| need| should| can| must)\b|\blet('s| me)\b|` +
		`\bplease provide\b|需要|我将`
	looksAhead    = `(?i)(^|[.\n] ?)to \w+|\b(call|will|need|needed to|let|next|should|must|check|run|use|search)\b|[:：]$|需要|将|调用|运行`
	checksAgain   = `(?i)\b(now|next|finally|also),? [^.\n]*\b(test|verify|check|confirm)\b`
	concludes     = `(?i)task is (now )?(complete|done)|final answer`
	namesCall     = `(?i)\bcall (the )?.?(bash|\w+_file)\b`
	announcesCall = `(?i)(^|\b(to|will|should|must|now|then|next|first)\b,? |[,.:] )(call|use) (the )?.?(bash|\w+_file)\b`
)

func matches(pattern, text string) bool { return regexp.MustCompile(pattern).MatchString(text) }

// isQuestion reports whether a task asks for a fact and for no change.
func isQuestion(task string) bool {
	return len(task) <= maxTaskBytes && matches(asksQuestion, task) && !matches(asksChange, task)
}

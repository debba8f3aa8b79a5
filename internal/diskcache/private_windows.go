package diskcache

import (
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// changing is the rights that let their holder change a file, or what is in a folder.
const changing = windows.GENERIC_ALL | windows.GENERIC_WRITE | windows.FILE_WRITE_DATA | windows.FILE_APPEND_DATA | windows.WRITE_DAC | windows.WRITE_OWNER

// isPrivate reports whether only the user, the administrators and the system own or can change a file or folder.
func isPrivate(file *os.File) bool {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return false
	}
	isTrusted := func(who *windows.SID) bool {
		return who != nil && (who.Equals(user.User.Sid) || who.IsWellKnown(windows.WinBuiltinAdministratorsSid) ||
			who.IsWellKnown(windows.WinLocalSystemSid) || who.IsWellKnown(windows.WinCreatorOwnerRightsSid))
	}
	security, err := windows.GetSecurityInfo(windows.Handle(file.Fd()), windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION|windows.DACL_SECURITY_INFORMATION)
	if err != nil || security == nil {
		return false
	}
	owner, _, _ := security.Owner()
	rules, _, _ := security.DACL() // without one, everybody may do everything
	if !isTrusted(owner) || rules == nil {
		return false
	}
	for i := range uint32(rules.AceCount) {
		var rule *windows.ACCESS_ALLOWED_ACE
		if windows.GetAce(rules, i, &rule) != nil {
			return false
		}
		grants := rule.Header.AceType != windows.ACCESS_DENIED_ACE_TYPE && rule.Header.AceFlags&windows.INHERIT_ONLY_ACE == 0 && rule.Mask&changing != 0
		if grants && (rule.Header.AceType != windows.ACCESS_ALLOWED_ACE_TYPE || !isTrusted((*windows.SID)(unsafe.Pointer(&rule.SidStart)))) {
			return false
		}
	}
	return true
}

// checkWritable tries it, since Windows has no call that says.
func checkWritable(dir string) error {
	file, err := os.CreateTemp(dir, "")
	if err != nil {
		return err
	}
	closeQuietly(file)
	return os.Remove(file.Name())
}

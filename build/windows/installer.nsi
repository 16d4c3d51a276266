; The Windows installer. It installs for one user, and so needs no administrator.
; build/package.py defines VERSION, NUMERIC_VERSION, FOLDER, ICON and OUTPUT.
Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma

!include MUI2.nsh
!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\SubsetLab"
!define PROJECT_KEY "Software\Classes\SubsetLab.Project"
!define SUFFIX_KEY "Software\Classes\.subsetlab"

Name "SubsetLab"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\SubsetLab"
BrandingText "SubsetLab ${VERSION}"
VIProductVersion "${NUMERIC_VERSION}"
VIAddVersionKey ProductName "SubsetLab"
VIAddVersionKey FileDescription "SubsetLab installer"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright ""

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\SubsetLab.exe"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows will not delete a running program, which stops this before a library is taken from under it.
!macro RemoveProgram
  retry:
  ClearErrors
  Delete "$INSTDIR\SubsetLab.exe"
  Delete "$INSTDIR\subsetlab-cli.exe"
  IfErrors 0 closed
  MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Close SubsetLab, then press Retry." /SD IDCANCEL IDRETRY retry
  Abort
  closed:
  RMDir /r "$INSTDIR\_internal"
!macroend

!macro AnnounceFileTypes
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${FOLDER}\*"
  WriteUninstaller "$INSTDIR\Uninstall.exe"
  CreateShortcut "$SMPROGRAMS\SubsetLab.lnk" "$INSTDIR\SubsetLab.exe"

  WriteRegStr HKCU "${SUFFIX_KEY}" "" "SubsetLab.Project"
  WriteRegStr HKCU "${SUFFIX_KEY}" "Content Type" "application/x-subsetlab-project"
  WriteRegStr HKCU "${PROJECT_KEY}" "" "SubsetLab project"
  WriteRegStr HKCU "${PROJECT_KEY}\DefaultIcon" "" "$INSTDIR\SubsetLab.exe,0"
  WriteRegStr HKCU "${PROJECT_KEY}\shell\open\command" "" '"$INSTDIR\SubsetLab.exe" "%1"'
  !insertmacro AnnounceFileTypes

  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "SubsetLab"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\SubsetLab.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\Uninstall.exe"'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
SectionEnd

; Only what was installed is removed: a project that was saved into the folder stays.
Section Uninstall
  !insertmacro RemoveProgram
  Delete "$INSTDIR\THIRD-PARTY-LICENCES.txt"
  Delete "$INSTDIR\Uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\SubsetLab.lnk"
  DeleteRegKey HKCU "${SUFFIX_KEY}"
  DeleteRegKey HKCU "${PROJECT_KEY}"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
  !insertmacro AnnounceFileTypes
SectionEnd
